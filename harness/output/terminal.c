#include "output/terminal.h"

#include "common/storage.h"
#include "machine/build.h"
#include "output/budget_text.h"
#include "output/cache_tables.h"
#include "output/duel_causes.h"
#include "output/phase_table.h"
#include "output/sweep_text.h"
#include "output/terminal_style.h"
#include "output/timing_table.h"
#include "output/toolchain_text.h"
#include "output/verdict_text.h"

static void print_cells(const struct word *cells, const size_t *widths, size_t count) {
    for (size_t i = 0; i < count; i++) {
        printf("   %*s%s", (int)(widths[i] - text_width(cells[i].text)), "", cells[i].text);
    }
}

void print_table(const struct table *table) {
    size_t label_width = text_width(table->label_heading);
    for (size_t r = 0; r < table->row_count; r++) {
        label_width = size_max(label_width, text_width(table->rows[r].label));
    }
    size_t widths[TABLE_COLUMN_LIMIT] = {0};
    for (size_t c = 0; c < table->column_count; c++) {
        widths[c] = text_width(table->headings[c].text);
        for (size_t r = 0; r < table->row_count; r++) {
            widths[c] = size_max(widths[c], text_width(table->rows[r].cells[c].text));
        }
    }
    printf("%s%s%s%s\n", table->title.text, *table->title.text ? "\n" : "", table->subtitle.text,
           *table->subtitle.text ? "\n" : "");
    printf("  %-*s", (int)label_width, table->label_heading);
    print_cells(table->headings, widths, table->column_count);
    putchar('\n');
    for (const struct table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        bool marked = row->emphasis != ROW_PLAIN;
        const char *colour = row->emphasis == ROW_FAILED ? RED : BOLD;
        printf("%s  %s%*s", marked ? in_style(colour) : "", row->label,
               (int)(label_width - text_width(row->label)), "");
        if (row->reason) {
            printf("   %s: %s", row->status, row->reason);
        } else {
            print_cells(row->cells, widths, table->column_count);
        }
        puts(marked ? in_style(PLAIN) : "");
    }
}

static void end_table(struct table *table) {
    putchar('\n');
    fflush(stdout);
    table_free(table);
}

void print_timings(const struct duel_result *duel) {
    struct table table;
    make_timing_table(&table, duel);
    print_table(&table);
    struct table phases;
    if (make_phase_table(&phases, duel)) {
        print_table(&phases);
        table_free(&phases);
    }
    printf("\n%s\n", duel_verdict(duel).text);
    struct arena arena = {0};
    text_list toolchains = describe_toolchains(duel, &arena);
    FOR_EACH(sentence, toolchains) {
        puts(*sentence);
    }
    arena_free(&arena);
    FOR_EACH(warning, duel->warnings) {
        printf("Warning: %s.\n", *warning);
    }
    if (!build_is_fit_for_timing()) {
        puts("Warning: these figures come from a debug or sanitizer build.");
    }
    end_table(&table);
}

static void print_causes(const struct probe_result *probe, const struct duel_result *analyzed) {
    struct arena arena = {0};
    cause_text_list causes = describe_causes(probe, analyzed, &arena);
    text_list blamed = {0};
    FOR_EACH(cause, causes) {
        if (cause == causes.items) {
            putchar('\n');
        }
        print_wrapped(cause->sentence, 0);
        FOR_EACH(line, cause->lines) {
            size_t known = blamed.count;
            if (add_if_new(&arena, &blamed, line->place) == known) {
                printf("    %s, %s%s%s\n", line->place, line->share, line->text ? ":  " : "",
                       text_or(line->text, ""));
            }
        }
    }
    arena_free(&arena);
}

void print_misses(const struct probe_result *probe, const struct duel_result *analyzed) {
    struct table table;
    make_miss_table(&table, analyzed);
    print_table(&table);
    struct table phases;
    if (make_phase_miss_table(&phases, analyzed)) {
        print_table(&phases);
        table_free(&phases);
    }
    const char *gap = "\n";
    for (const struct table_row *row = table.rows; row < table.rows + table.row_count; row++) {
        if (*row->note.text) {
            printf("%s%s: %s.\n", gap, row->label, row->note.text);
            gap = "";
        }
    }
    print_causes(probe, analyzed);
    end_table(&table);
}

void print_miss_legend(void) {
    print_wrapped("Of the L1 misses, scattered ones cannot be prefetched, chained ones each wait "
                  "for the one before, and conflict misses would not happen in a fully associative "
                  "cache. Line use is the share of the fetched bytes that is used. Instructions "
                  "and mispredicts are for each item.",
                  0);
}

void print_probe(const struct probe_result *probe) {
    struct table table;
    make_probe_table(&table, probe);
    print_table(&table);
    end_table(&table);
}

void print_sweeps(const struct results *results) {
    struct arena arena = {0};
    FOR_EACH(sweep, results->sweeps) {
        struct sweep_text text = describe_sweep(sweep, results, &arena);
        puts(text.title.text);
        FOR_EACH(sentence, text.sentences) {
            printf("  %s\n", *sentence);
        }
        putchar('\n');
    }
    arena_free(&arena);
}

void print_budgets(const struct results *results) {
    FOR_EACH(budget, results->budgets) {
        struct table table;
        make_budget_table(&table, budget, results);
        print_table(&table);
        end_table(&table);
    }
}
