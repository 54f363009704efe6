/* The tables of `run`, `analyze` and `probe`, as Markdown. */
#include "output/export.h"
#include "output/phase_table.h"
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

void export_markdown(const struct results *results) {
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
