/* The tables of `run`, `analyze`, `probe` and `profile`, as Markdown. */
#include "output/export.h"
#include "output/finding_text.h"
#include "output/phase_table.h"
#include "output/profile_tables.h"
#include "output/profile_text.h"
#include "output/toolchain_text.h"

#include "output/budget_text.h"
#include "output/cache_tables.h"
#include "output/sweep_text.h"
#include "output/timing_table.h"
#include "output/verdict_text.h"

#include <ctype.h>
#include <string.h>

/* An underscore inside a word starts no emphasis, so names stay readable as source too. */
static void print_text(const char *text) {
    for (const char *c = text; c && *c; c++) {
        bool inside_word =
            c > text && isalnum((unsigned char)c[-1]) && isalnum((unsigned char)c[1]);
        if (*c == '<' || *c == '&') {
            fputs(*c == '<' ? "&lt;" : "&amp;", stdout);
            continue;
        }
        if (strchr("\\`*[]|>#$~", *c) || (*c == '_' && !inside_word)) {
            putchar('\\');
        }
        putchar(iscntrl((unsigned char)*c) ? ' ' : *c);
    }
}

static void print_line(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    print_text(text);
    fputs(after, stdout);
}

static void print_warnings(const text_list *warnings) {
    FOR_EACH(warning, *warnings) {
        print_line("> Warning: ", *warning, "\n\n");
    }
}

/* Without its title. Releases the table. */
static void print_table(struct table *table) {
    print_line("", table->subtitle.text, *table->subtitle.text ? ".\n\n" : "");
    printf("| %s |", table->label_heading);
    for (size_t c = 0; c < table->column_count; c++) {
        print_line(" ", table->headings[c].text, " |");
    }
    fputs(" note |\n|---|", stdout);
    for (size_t c = 0; c < table->column_count; c++) {
        fputs("--:|", stdout);
    }
    puts("---|");
    for (const struct table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        print_line("| ", row->label, " |");
        for (size_t c = 0; c < table->column_count; c++) {
            print_line(" ", row->cells[c].text, " |");
        }
        if (row->reason) {
            print_line(" ", row->status, ": ");
            print_text(row->reason);
        }
        print_line(*row->note.text ? " " : "", row->note.text,
                   row->emphasis == ROW_WINS ? " winner |\n" : " |\n");
    }
    putchar('\n');
    table_free(table);
}

static void print_duel(const struct duel_result *duel) {
    struct table table;
    print_line("## ", duel_title(duel).text, "\n\n");
    if (duel->clock != NOT_TIMED || count_timed_entries(duel) > 0) {
        make_timing_table(&table, duel);
        print_table(&table);
        if (make_phase_table(&table, duel)) {
            print_table(&table);
        }
        print_line("", duel_verdict(duel).text, "\n\n");
        struct arena arena = {0};
        text_list toolchains = describe_toolchains(duel, &arena);
        FOR_EACH(sentence, toolchains) {
            print_line("", *sentence, "\n\n");
        }
        arena_free(&arena);
    }
    print_warnings(&duel->warnings);
    if (duel->cache_model) {
        make_miss_table(&table, duel);
        print_table(&table);
        if (make_phase_miss_table(&table, duel)) {
            print_table(&table);
        }
    }
}

static void print_conclusions(const struct results *results) {
    struct arena arena = {0};
    FOR_EACH(sweep, results->sweeps) {
        struct sweep_text text = describe_sweep(sweep, results, &arena);
        print_line("### ", text.title.text, "\n\n");
        FOR_EACH(sentence, text.sentences) {
            print_line("- ", *sentence, "\n");
        }
        putchar('\n');
    }
    arena_free(&arena);
    FOR_EACH(budget, results->budgets) {
        struct table table;
        make_budget_table(&table, budget, results);
        print_line("### ", table.title.text, "\n\n");
        print_table(&table);
    }
}

static void print_profile(const struct profile_result *profile) {
    enum { MOST_ROWS = 20 };
    struct arena arena = {0};
    struct profile_tabling tabling = {profile, MOST_ROWS, &arena};
    struct table table;
    print_line("", describe_profiled_run(profile).text, " ");
    print_line("", describe_profile_totals(profile).text, "\n\n");
    worded_finding_list findings = describe_findings(profile, &arena);
    FOR_EACH(finding, findings) {
        print_line("- **", finding->headline, "** ");
        print_line("", finding->detail, finding->saving ? " " : "");
        print_line("", finding->saving, "\n");
    }
    print_line("\n", explain_profile_columns().text, "\n\n");
    for (enum profile_view view = 0; view < VIEW_COUNT; view++) {
        if (make_profile_table(&table, &tabling, view)) {
            print_line("## By ", table.label_heading, "\n\n");
            print_table(&table);
        }
    }
    FOR_EACH(type, profile->types) {
        if (is_notable_type(type, profile)) {
            print_line("## The fields of ", type->name, "\n\n");
            make_field_table(&table, &tabling, type);
            print_table(&table);
        }
    }
    FOR_EACH(sharing, profile->sharing) {
        make_sharing_table(&table, &tabling, sharing);
        print_line("## ", table.title.text, "\n\n");
        print_table(&table);
    }
    text_list coverage = describe_coverage(profile, &arena);
    FOR_EACH(sentence, coverage) {
        print_line("", *sentence, "\n\n");
    }
    arena_free(&arena);
}

void export_markdown(const struct results *results) {
    if (results->profile) {
        print_line("# The cache misses of ", text_or(results->profile->program, "a program"),
                   "\n\n");
        print_warnings(&results->warnings);
        print_profile(results->profile);
        return;
    }
    print_line("# cacheduel on ", text_or(results->machine.cpu, "an unknown processor"), "\n\n");
    print_line("Built by ", results->build.compiler, " with ");
    print_line("", results->build.flags, ".\n\n");
    print_warnings(&results->warnings);
    print_conclusions(results);
    FOR_EACH(duel, results->duels) {
        print_duel(duel);
    }
    if (results->probe) {
        struct table table;
        make_probe_table(&table, results->probe);
        print_line("## ", table.title.text, "\n\n");
        print_table(&table);
    }
}
