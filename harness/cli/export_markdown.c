/* The tables of `run`, `analyze` and `probe`, as Markdown. */
#include "export.h"

#include "cause_text.h"
#include "conclusion_text.h"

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

static void print_warnings(const json_t *owner) {
    const json_t *warnings = json_object_get(owner, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        print_line("> Warning: ", json_string_value(json_array_get(warnings, i)), "\n\n");
    }
}

static void print_rows(const struct table_text *text) {
    print_line("", text->subtitle, *text->subtitle ? ".\n\n" : "");
    printf("| %s |", text->label_heading);
    for (size_t c = 0; c < text->column_count; c++) {
        print_line(" ", text->headings[c].text, " |");
    }
    fputs(" note |\n|---|", stdout);
    for (size_t c = 0; c < text->column_count; c++) {
        fputs("--:|", stdout);
    }
    puts("---|");
    for (const struct table_row *row = text->rows; row < text->rows + text->row_count; row++) {
        print_line("| ", row->label, " |");
        for (size_t c = 0; c < text->column_count; c++) {
            print_line(" ", row->cells[c].text, " |");
        }
        if (row->reason) {
            print_line(" ", row->status, ": ");
            print_text(row->reason);
        }
        print_line(*row->note ? " " : "", row->note, row->wins ? " winner |\n" : " |\n");
    }
    putchar('\n');
}

static void print_duel(const json_t *duel) {
    struct table_text text;
    verdict_text_make(&text, duel);
    print_line("## ", text.title, "\n\n");
    if (duel_was_timed(duel)) {
        print_rows(&text);
        print_line("", text.conclusion, "\n\n");
    }
    table_text_free(&text);
    print_warnings(duel);
    if (duel_was_analyzed(duel)) {
        cause_text_make(&text, duel);
        print_rows(&text);
        table_text_free(&text);
    }
}

static void print_conclusions(const json_t *results) {
    const json_t *sweeps = json_object_get(results, "sweeps");
    for (size_t i = 0; i < json_array_size(sweeps); i++) {
        const json_t *sentences = json_object_get(json_array_get(sweeps, i), "sentences");
        print_line("### ", text_at(json_array_get(sweeps, i), "title"), "\n\n");
        for (size_t k = 0; k < json_array_size(sentences); k++) {
            print_line("- ", json_string_value(json_array_get(sentences, k)), "\n");
        }
        putchar('\n');
    }
    const json_t *budgets = json_object_get(results, "budgets");
    for (size_t i = 0; i < json_array_size(budgets); i++) {
        struct table_text text;
        budget_text_make(&text, json_array_get(budgets, i));
        print_line("### ", text.title, "\n\n");
        print_rows(&text);
        table_text_free(&text);
    }
}

void export_markdown(const json_t *results) {
    const json_t *build = json_object_get(results, "build");
    const char *cpu = text_at(json_object_get(results, "machine"), "cpu");
    print_line("# cacheduel on ", *cpu ? cpu : "an unknown processor", "\n\n");
    print_line("Built by ", text_at(build, "compiler"), " with ");
    print_line("", text_at(build, "flags"), ".\n\n");
    print_warnings(results);
    print_conclusions(results);
    const json_t *duels = json_object_get(results, "duels");
    for (size_t i = 0; i < json_array_size(duels); i++) {
        print_duel(json_array_get(duels, i));
    }
    if (json_is_object(json_object_get(results, "probe"))) {
        struct table_text text;
        ladder_text_make(&text, json_object_get(results, "probe"));
        print_line("## ", text.title, "\n\n");
        print_rows(&text);
        table_text_free(&text);
    }
}
