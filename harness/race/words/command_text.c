#include "race/words/command_text.h"

#include "base/storage.h"
#include "race/judge/verdict.h"
#include "race/words/verdict_text.h"

#include <math.h>

static void say_agreement(struct sentence *sentence, const struct duel_result *duel) {
    const struct command_summary *checked = duel->commands;
    size_t timed = count_timed_entries(duel);
    if (timed < 2) {
        return;
    }
    SAY(sentence, "%zu commands agree on exit status %zu", timed, checked->exit_status);
    if (checked->compared_lines > 0) {
        SAY(sentence, " and on %s line%s of output",
            format_count((double)checked->compared_lines).text,
            checked->compared_lines == 1 ? "" : "s");
    }
    if (checked->compared_lines > 0 && checked->files > 0) {
        SAY(sentence, ", with %zu file%s", checked->files, checked->files == 1 ? "" : "s");
    }
    if (checked->varying_lines > 0) {
        SAY(sentence, "; what varies in %s line%s is not compared",
            format_count((double)checked->varying_lines).text,
            checked->varying_lines == 1 ? "" : "s");
    }
}

static void add_cell(struct table *table, struct table_row *row, size_t *column,
                     const char *heading, struct word cell) {
    if (row == table->rows) {
        table_add_column(table, word_from(heading));
    }
    row->cells[(*column)++] = cell;
}

static void fill_row(struct table *table, struct table_row *row, const struct duel_result *duel,
                     const struct entry_result *entry) {
    static const char *const counter_headings[COUNTER_COUNT] = {
        [COUNTER_CYCLES] = "cycles",
        [COUNTER_INSTRUCTIONS] = "instructions",
        [COUNTER_BRANCH_MISSES] = "mispredicts",
        [COUNTER_L1D_MISSES] = "L1d misses",
        [COUNTER_LLC_MISSES] = "LLC misses",
        [COUNTER_DTLB_MISSES] = "TLB misses",
        [COUNTER_PAGE_FAULTS] = "page faults"};
    bool by_figure = duel->clock == TIMED_BY_FIGURE;
    size_t column = 0;
    add_cell(table, row, &column, by_figure ? "printed time" : "wall time",
             format_time(entry->ns_per_frame));
    add_cell(table, row, &column, "speed-up [95%]",
             entry->is_baseline ? word_from("baseline") : format_ratio(entry->speedup));
    if (by_figure) {
        add_cell(table, row, &column, "wall time",
                 format_time(time_by_clock(duel, entry, TIMED_BY_WALL)));
    }
    if (!isnan(time_by_clock(duel, baseline_of(duel), TIMED_BY_CPU))) {
        add_cell(table, row, &column, "CPU time",
                 format_time(time_by_clock(duel, entry, TIMED_BY_CPU)));
    }
    if (baseline_of(duel)->peak_bytes > 0) {
        add_cell(table, row, &column, "peak memory", format_bytes((double)entry->peak_bytes));
    }
    for (size_t i = COUNTER_COUNT; i-- > 0;) {
        double count = entry->counters.per_frame[i];
        if (!isnan(baseline_of(duel)->counters.per_frame[i])) {
            add_cell(table, row, &column, counter_headings[i],
                     isnan(count) ? figure_or_dash(count) : format_count(count));
        }
    }
}

void add_command_table(struct page *page, const struct duel_result *duel) {
    struct ranking ranking = rank_entries(duel, &page->arena);
    page_add(page, (struct block){BLOCK_TABLES, "commands"});
    /* The report gives the others among its notes. */
    size_t rows = page->medium == IN_REPORT ? ranking.timed : duel->entries.count;
    struct table *table = page_add_table(page, "command", rows);
    say_agreement(page->medium == IN_REPORT ? &table->title : &table->subtitle, duel);
    if (page->medium != IN_REPORT) {
        table->title = duel_title(duel);
    }
    for (size_t i = 0; i < rows; i++) {
        const struct entry_result *entry = ranking.entries[i];
        struct table_row *row = &table->rows[i];
        row->label = entry->label;
        row->emphasis = entry == winner_of(duel)         ? ROW_WINS
                        : entry->status == STATUS_FAILED ? ROW_FAILED
                                                         : ROW_PLAIN;
        if (i < ranking.timed) {
            fill_row(table, row, duel, entry);
        } else {
            row->status = entry_is_ok(entry) ? "not timed" : status_name(entry->status);
            row->reason = entry_is_ok(entry) ? text_or(entry->unmeasured.ns_per_frame, "")
                                             : reason_to_print(entry);
        }
    }
}

static bool tries_cures(const struct duel_result *duel) {
    return duel->commands && text_equal(duel->pattern, "try") && entry_was_timed(baseline_of(duel));
}

/* The fastest, or one within a tie of that which takes less memory. */
const struct entry_result *cure_to_adopt(const struct duel_result *duel) {
    const struct entry_result *fastest = NULL;
    FOR_EACH(entry, duel->entries) {
        if (tries_cures(duel) && is_shown_behind(duel, baseline_of(duel), entry) &&
            (!fastest || entry->ns_per_frame < fastest->ns_per_frame)) {
            fastest = entry;
        }
    }
    const struct entry_result *chosen = fastest;
    FOR_EACH(entry, duel->entries) {
        if (fastest && is_shown_behind(duel, baseline_of(duel), entry) &&
            entry->ns_per_frame < WINNING_RATIO * fastest->ns_per_frame &&
            entry->peak_bytes < chosen->peak_bytes) {
            chosen = entry;
        }
    }
    return chosen;
}

static void say_cost_in_memory(struct sentence *advice, double before, double after) {
    if (fabs(after - before) < 0.01 * before) {
        SAY(advice, "Peak memory stays at %s.", format_bytes(before).text);
    } else {
        SAY(advice, "Peak memory %s by %s, from %s to %s.", after > before ? "grows" : "falls",
            percent_or_dash(fabs(after / before - 1)).text, format_bytes(before).text,
            format_bytes(after).text);
    }
}

static void say_why_none(struct sentence *advice, const struct duel_result *duel) {
    const struct entry_result *hopeful = NULL;
    bool may_help = false;
    FOR_EACH(entry, duel->entries) {
        if (entry_was_timed(entry) && !entry->is_baseline) {
            hopeful = hopeful && hopeful->speedup.high > entry->speedup.high ? hopeful : entry;
            may_help |=
                entry->speedup.estimate > WINNING_RATIO || entry->speedup.high > NOTABLE_RATIO;
        }
    }
    if (!hopeful) {
        SAY(advice, "No cure could be tried on this program.");
    } else if (may_help) {
        SAY(advice, "No gain is certain yet: %s measured %s. A longer --time may decide it.",
            hopeful->label, format_ratio(hopeful->speedup).text);
    } else {
        SAY(advice, "Nothing helps: no cure that was tried gains more than %.0f%%.",
            ceil(100 * fmax(hopeful->speedup.high - 1, 0.01)));
    }
}

struct sentence advise_on_cures(const struct duel_result *duel) {
    struct sentence advice = {{0}};
    const struct entry_result *cure = cure_to_adopt(duel);
    if (cure) {
        SAY(&advice, "With %s, the program is %s faster. ", cure->label,
            format_ratio(cure->speedup).text);
        say_cost_in_memory(&advice, (double)baseline_of(duel)->peak_bytes,
                           (double)cure->peak_bytes);
    } else if (tries_cures(duel)) {
        say_why_none(&advice, duel);
    }
    return advice;
}
