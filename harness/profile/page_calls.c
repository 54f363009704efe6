#include "profile/page_calls.h"

#include "base/storage.h"
#include "profile/merged_calls.h"
#include "profile/page_tables.h"
#include "profile/subjects.h"
#include "profile/words.h"

#include <string.h>

/* A function shares its row with a callee that has this much of its cost. */
#define NEARLY_ALL 0.95

static const struct {
    size_t rows;
    double least_share;
} room[] = {[ON_TERMINAL] = {10, 0.05}, [IN_MARKDOWN] = {30, 0.02}, [IN_REPORT] = {SIZE_MAX, 0}};

/* The calls that share a row, which has the figures of the last. */
struct shown_call {
    struct call *first, *last;
    size_t depth;
};

struct call_choice {
    struct page *page;
    double least_share;
    LIST_OF(struct shown_call) rows;
};

static void choose_callees(struct call_choice *choice, const struct call *caller, size_t depth) {
    FOR_EACH(callee, caller->callees) {
        struct call *first = callee, *last = first;
        if (first->share < choice->least_share) {
            return;
        }
        while (choice->page->medium != IN_REPORT && last->callees.count > 0 &&
               last->callees.items->share >= NEARLY_ALL * first->share) {
            last = last->callees.items;
        }
        *LIST_APPEND(&choice->page->arena, choice->rows) = (struct shown_call){first, last, depth};
        choose_callees(choice, last, depth + 1);
    }
}

/* "main > run > step". Where room is short, the outer callers go first. */
static const char *name_calls(struct page *page, const struct profile_result *profile,
                              const struct shown_call *shown) {
    size_t most =
        page->medium == ON_TERMINAL ? LONGEST_TERMINAL_LABEL - 2 * shown->depth : SIZE_MAX;
    text_list names = {0};
    for (const struct call *call = shown->first;; call = call->callees.items) {
        ADD_TEXT(&page->arena, names, "%s",
                 name_function(profile, call->place.function, call->place.file).text);
        if (call == shown->last) {
            break;
        }
    }
    const char *label = names.items[--names.count];
    while (names.count > 0) {
        const char *longer =
            arena_format(&page->arena, "%s > %s", names.items[--names.count], label);
        if (strlen(longer) + (names.count ? strlen("... > ") : 0) > most) {
            label = arena_format(&page->arena, "... > %s", label);
            break;
        }
        label = longer;
    }
    return strlen(label) > most ? arena_text(&page->arena, arena_format(&page->arena, "%.*s...",
                                                                        (int)most - 3, label))
                                : label;
}

void add_call_table(struct page *page, const struct profile_result *profile) {
    struct call root = merge_calls(profile, &page->arena);
    struct call_choice choice = {page, room[page->medium].least_share};
    choose_callees(&choice, &root, 0);
    while (choice.rows.count > room[page->medium].rows && choice.least_share < 1) {
        choice.least_share += 0.01;
        LIST_RESET(choice.rows);
        choose_callees(&choice, &root, 0);
    }
    choice.rows.count = size_min(choice.rows.count, room[page->medium].rows);
    if (choice.rows.count == 0) {
        return;
    }
    struct table *table =
        page_add_table(page, "function, with all that it calls", choice.rows.count);
    table->heading = "By call path";
    struct table_row *row = table->rows;
    FOR_EACH(shown, choice.rows) {
        struct call *call = shown->last;
        const struct source_line *place = &call->place;
        row->label = page->medium == IN_REPORT ? text_or(place->function, "?")
                                               : name_calls(page, profile, shown);
        row->depth = shown->depth;
        row->subject = function_subject(place->function, place->file);
        row->place = line_subject(place->file, place->line);
        table_add_cell(table, row, "cost", format_share(call->share), call->share);
        add_miss_cells(table, row++, &(number_list){call->misses, LEVEL_LIMIT}, profile);
    }
}
