#include "layout/declaration_page.h"

#include "base/os/conventions.h"
#include "layout/redefinition.h"
#include "present/page.h"

#include <stdio.h>

static void print_code(const char *text, struct arena *arena) {
    char *rest = arena_format(arena, "%s", text);
    for (char *line; (line = text_split(&rest, '\n'));) {
        for (char *part; (part = text_split(&line, '\t'));) {
            text_make_printable(part);
            printf("%s%s", part, line ? "\t" : "\n");
        }
    }
}

static void add_paragraph(struct page *page, const char *text) {
    page_add_text(page, (struct block){BLOCK_PARAGRAPHS}, text);
}

static void add_checks(struct page *page, struct new_lines lines, bool is_cpp) {
    struct arena *arena = &page->arena;
    if (lines.cold_pointer) {
        add_paragraph(
            page, arena_format(arena,
                               "Give each item its own struct %s before anything uses that, and "
                               "free or copy it with the item. In the race they came from one "
                               "array. The compiler will show you where to add %s->.",
                               lines.cold_type, lines.cold_pointer));
    }
    add_paragraph(
        page,
        arena_format(arena,
                     "Some code changes its meaning without an error: positional initialisers "
                     "such as {1, 2}, %scasts to a struct that starts alike, and code that "
                     "saves, sends or clears the struct as bytes.%s",
                     is_cpp ? "structured bindings, " : "",
                     is_cpp ? " Members are also initialised in their new order, so check "
                              "the initialisers that read other members."
                            : ""));
    add_paragraph(
        page,
        "Build all that uses the struct again, and compare the two builds: " RACE_OF_TWO_BUILDS);
}

void print_new_declaration(const struct study *study, const char *variant) {
    const struct item_layout *layout = layout_named(study, variant);
    if (layout->kind != LAYOUT_REDEFINED) {
        return;
    }
    struct page page = {ON_TERMINAL};
    bool is_cpp = is_in_cpp(&study->file);
    struct new_lines lines =
        show_redefinition(&study->source, &study->item, layout, is_cpp, &page.arena);
    printf("\nFor the layout %s, replace line%s of %s with this:\n\n", variant,
           lines.first == lines.last ? format_word(" %zu", lines.first).text
                                     : format_word("s %zu to %zu", lines.first, lines.last).text,
           arena_text(&page.arena, lines.file));
    print_code(lines.text, &page.arena);
    add_checks(&page, lines, is_cpp);
    write_on_terminal(&page);
}
