#include "profile/comparison_page.h"

#include "base/storage.h"
#include "present/terminal.h"
#include "profile/page_tables.h"
#include "profile/words.h"

#include <math.h>

static const char *const kind_names[] = {[PART_PROGRAM] = "the whole",
                                         [PART_ZONE] = "zone",
                                         [PART_FUNCTION] = "function",
                                         [PART_TYPE] = "type"};
static const char left_out[] =
    "A change in a zone, function or type is left out if it is under 0.5% of the program's misses.";
static const char noisy_time[] =
    "The time of one run is noisy; to prove a gain, use `cacheduel race`.";

static bool have_times(const struct profile_comparison *comparison) {
    return comparison->old->time.seconds > 0 && comparison->fresh->time.seconds > 0;
}

static struct word format_seconds(double seconds) {
    return format_time(seconds * 1e9);
}

/* "+12%", or empty if there was nothing before. */
static struct word format_growth(double old, double fresh) {
    double percent = 100 * (fresh / old - 1);
    return !(old > 0)            ? word_from("")
           : fabs(percent) > 0.5 ? format_word("%+.0f%%", percent)
                                 : word_from("0%");
}

/* --- For `compare`. */

static const char *mark(bool fails) {
    return fails ? "  REGRESSION" : "";
}

/* Returns whether it had anything to print. */
static bool print_part(const struct compared_part *part, const struct profile_result *old,
                       struct gates gates) {
    const char *kind = kind_names[part->kind], *name = text_or(part->name, "program");
    if (part->kind == PART_ZONE && part->is_gone) {
        printf("  %s %s: only in OLD%s\n", kind, name, mark(gates.vanished));
        return true;
    }
    bool has_changed = false;
    for (enum miss_kind i = UNFORESEEN_MISSES; i < MISS_KIND_COUNT; i++) {
        const struct change *change = &part->of_kind[i];
        if (change->is_notable) {
            printf("  %s %s: %s went from %s to %s%s\n", kind, name, name_misses(old, i).text,
                   format_amount(change->old).text, format_amount(change->fresh).text,
                   mark(change->fails));
            has_changed = true;
        }
    }
    FOR_EACH(change, part->misses) {
        if (change->is_notable) {
            struct word growth = format_growth(change->old, change->fresh);
            printf("  %s %s: %s misses went from %s to %s%s%s\n", kind, name,
                   level_name(old, (size_t)(change - part->misses.items)).text,
                   format_amount(change->old).text, format_amount(change->fresh).text,
                   *growth.text ? format_word(" (%s)", growth.text).text : "", mark(change->fails));
            has_changed = true;
        }
    }
    return has_changed;
}

static void print_changes(const struct profile_comparison *comparison, struct gates gates) {
    bool has_changed = false;
    FOR_EACH(part, comparison->parts) {
        has_changed |= print_part(part, comparison->old, gates);
    }
    puts(has_changed ? "\nAll misses are simulated."
                     : "\nThe simulated misses are the same, to within 1%.");
    puts(left_out);
    if (have_times(comparison)) {
        double old = comparison->old->time.seconds, fresh = comparison->fresh->time.seconds;
        printf("The measured time of a frame went from %s to %s (%s). %s\n",
               format_seconds(old).text, format_seconds(fresh).text, format_growth(old, fresh).text,
               noisy_time);
    }
    fflush(stdout);
    FOR_EACH(warning, comparison->warnings) {
        print_warning("%s", *warning);
    }
    if (comparison->ends_otherwise) {
        printf("In NEW, the program %s.%s\n", describe_ending(comparison->fresh).text,
               mark(comparison->ending_fails));
    }
}

struct comparison_totals print_profile_comparison(const struct profile_result *old,
                                                  const struct profile_result *fresh,
                                                  struct gates gates) {
    if (!old || !fresh) {
        printf("Only %s is a profile.\n", old ? "OLD" : "NEW");
        return (struct comparison_totals){.regressions = old && gates.vanished};
    }
    struct arena arena = {0};
    struct profile_comparison comparison = compare_profiles(old, fresh, gates, &arena);
    if (comparison.obstacle) {
        print_warning("%s", comparison.obstacle);
    } else {
        print_changes(&comparison, gates);
    }
    arena_free(&arena);
    return comparison.totals;
}

/* --- For the report. */

enum direction { BETTER = -1, WORSE = 1 };

static bool went(const struct change *change, enum direction direction) {
    return change->is_notable && (change->fresh - change->old) * direction > 0;
}

/* The largest change in that direction, in misses. */
static double size_of_change(const struct compared_part *part, enum direction direction) {
    double size = 0;
    for (const struct change *change = part->of_kind; change < part->of_kind + MISS_KIND_COUNT;
         change++) {
        size = fmax(size, went(change, direction) ? fabs(change->fresh - change->old) : 0);
    }
    FOR_EACH(change, part->misses) {
        size = fmax(size, went(change, direction) ? fabs(change->fresh - change->old) : 0);
    }
    return size;
}

static struct sentence describe_outcome(const struct profile_comparison *comparison,
                                        struct arena *arena) {
    const struct compared_part *whole = comparison->parts.items;
    struct sentence words = {{0}};
    for (enum direction direction = BETTER; direction <= WORSE; direction += WORSE - BETTER) {
        text_list figures = {0};
        for (size_t i = 0; i < whole->misses.count; i++) {
            const struct change *change = &whole->misses.items[i];
            if (went(change, direction)) {
                ADD_TEXT(arena, figures, "%s %s %s misses",
                         format_amount(fabs(change->fresh - change->old)).text,
                         direction == BETTER ? "fewer" : "more",
                         level_name(comparison->old, i).text);
            }
        }
        for (enum miss_kind i = UNFORESEEN_MISSES; i < MISS_KIND_COUNT; i++) {
            if (went(&whole->of_kind[i], direction)) {
                ADD_TEXT(arena, figures, "%s %s", direction == BETTER ? "fewer" : "more",
                         name_misses(comparison->old, i).text);
            }
        }
        if (figures.count > 0) {
            SAY(&words, "%s%s: ", *words.text ? " " : "", direction == BETTER ? "Better" : "Worse");
            say_list(&words, &figures, " and ");
            SAY(&words, "%s (simulated).", comparison->old->frames ? " in each frame" : "");
        }
    }
    SAY(&words, "%s",
        *words.text ? "" : "The whole program has the same simulated misses, to within 1%.");
    return words;
}

static struct word format_difference(double difference, struct word (*format)(double)) {
    return format_word("%s%s",
                       difference > 0   ? "+"
                       : difference < 0 ? "-"
                                        : "",
                       format(fabs(difference)).text);
}

static void add_total(struct table *table, const char *label, double old, double fresh,
                      struct word (*format)(double)) {
    struct table_row *row = &table->rows[table->row_count++];
    row->label = label;
    table_add_cell(table, row, "before", format(old), old);
    table_add_cell(table, row, "after", format(fresh), fresh);
    table_add_cell(table, row, "change", format_difference(fresh - old, format), fresh - old);
    table_add_cell(table, row, "in %", format_growth(old, fresh), fresh / old - 1);
}

static size_t shown_levels(const struct compared_part *part) {
    return size_min(part->misses.count, MOST_SHOWN_LEVELS);
}

static void add_totals(struct page *page, const struct profile_comparison *comparison) {
    enum { OTHER_ROWS = MISS_KIND_COUNT + 2 };
    const struct profile_result *old = comparison->old, *fresh = comparison->fresh;
    const struct compared_part *whole = comparison->parts.items;
    page_add(page, (struct block){BLOCK_TABLES, "totals"});
    struct table *table = page_add_table(page, old->frames ? "in each frame" : "in the whole run",
                                         MOST_SHOWN_LEVELS + OTHER_ROWS);
    table->row_count = 0;
    for (size_t i = 0; i < shown_levels(whole); i++) {
        add_total(table, arena_format(&page->arena, "%s misses", level_name(old, i).text),
                  whole->misses.items[i].old, whole->misses.items[i].fresh, format_amount);
    }
    for (enum miss_kind i = UNFORESEEN_MISSES; i < MISS_KIND_COUNT; i++) {
        const struct change *change = &whole->of_kind[i];
        if (change->old + change->fresh > 0) {
            add_total(table, arena_text(&page->arena, name_misses(old, i).text), change->old,
                      change->fresh, format_amount);
        }
    }
    add_total(table, "accesses", old->traffic.accesses, fresh->traffic.accesses, format_amount);
    add_total(table, "working set", (double)old->traffic.working_set_bytes,
              (double)fresh->traffic.working_set_bytes, format_bytes);
    SAY(&table->title, "The figures are simulated");
    if (have_times(comparison)) {
        add_total(table, "time, measured", old->time.seconds, fresh->time.seconds, format_seconds);
        SAY(&table->title, ", apart from the time. %s", noisy_time);
    } else {
        SAY(&table->title, ". No time is compared, because it was not measured in both profiles.");
    }
}

static void add_change(struct table *table, struct table_row *row, const char *figure,
                       const struct change *change) {
    double difference = change->fresh - change->old;
    table_add_cell(table, row, figure, format_difference(difference, format_amount), difference);
    table_add_cell(
        table, row, "before → after",
        format_word("%s → %s", format_amount(change->old).text, format_amount(change->fresh).text),
        change->old);
}

struct sized_part {
    double size;
    const struct compared_part *part;
};

static int largest_first(const void *left, const void *right) {
    const struct sized_part *a = left, *b = right;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size)
                              : (a->part > b->part) - (a->part < b->part);
}

static void add_parts(struct page *page, const struct profile_comparison *comparison,
                      enum direction direction, enum part_kind kind) {
    LIST_OF(struct sized_part) parts = {0};
    bool has_kind[MISS_KIND_COUNT] = {false};
    FOR_EACH(part, comparison->parts) {
        struct sized_part sized = {size_of_change(part, direction), part};
        if (part->kind == kind && sized.size > 0) {
            *LIST_APPEND(&page->arena, parts) = sized;
            for (size_t i = 0; i < MISS_KIND_COUNT; i++) {
                has_kind[i] |= part->of_kind[i].is_notable;
            }
        }
    }
    LIST_SORT(parts, largest_first);
    struct table *table = parts.count ? page_add_table(page, kind_names[kind], parts.count) : NULL;
    for (size_t i = 0; i < parts.count; i++) {
        const struct compared_part *part = parts.items[i].part;
        struct table_row *row = &table->rows[i];
        row->label = arena_format(&page->arena, "%s%s", part->name,
                                  part->is_gone  ? " (only before)"
                                  : part->is_new ? " (only after)"
                                                 : "");
        row->subject = part->subject;
        for (size_t level = 0; level < shown_levels(part); level++) {
            add_change(table, row,
                       format_word("%s misses", level_name(comparison->old, level).text).text,
                       &part->misses.items[level]);
        }
        for (enum miss_kind k = UNFORESEEN_MISSES; k < MISS_KIND_COUNT; k++) {
            if (has_kind[k] && row->value_count + 2 <= TABLE_COLUMN_LIMIT) {
                add_change(table, row, name_misses(comparison->old, k).text, &part->of_kind[k]);
            }
        }
    }
}

void compose_comparison(struct page *page, const struct profile_result *old,
                        const struct profile_result *fresh) {
    struct profile_comparison comparison =
        compare_profiles(old, fresh, (struct gates){INFINITY, INFINITY}, &page->arena);
    if (comparison.obstacle) {
        page_add_text(page, (struct block){BLOCK_WARNINGS, "warnings"}, comparison.obstacle);
        return;
    }
    page_add(page, (struct block){BLOCK_WARNINGS, "warnings", .texts = comparison.warnings});
    page_add_text(page, (struct block){BLOCK_SENTENCE, "outcome"},
                  describe_outcome(&comparison, &page->arena).text);
    add_totals(page, &comparison);
    page_add_text(page, (struct block){BLOCK_LEGEND, "left_out"}, left_out);
    for (enum direction direction = BETTER; direction <= WORSE; direction += WORSE - BETTER) {
        page_add(page, (struct block){BLOCK_TABLES, direction == BETTER ? "better" : "worse"});
        for (enum part_kind kind = PART_ZONE; kind <= PART_TYPE; kind++) {
            add_parts(page, &comparison, direction, kind);
        }
    }
}
