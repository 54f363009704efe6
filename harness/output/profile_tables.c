#include "output/profile_tables.h"

#include "common/storage.h"
#include "output/profile_text.h"
#include "stats/miss_cost.h"

#include <math.h>
#include <string.h>

#define LEAST_SHARE 0.001
#define NOTABLE_SHARE 0.05
enum { MOST_LEVELS = 5, LONGEST_LABEL = 56 };

static const char *label_from(struct sentence text, struct arena *arena) {
    if (strlen(text.text) > LONGEST_LABEL) {
        text.text[LONGEST_LABEL - 3] = '\0';
        SAY(&text, "...");
    }
    return text_or(arena_text(arena, text.text), "?");
}

static void add_miss_columns(struct table *table, const struct profile_result *profile) {
    for (size_t i = 0; i < size_min(profile->levels.count, MOST_LEVELS); i++) {
        table_add_column(table, format_word("%s misses", level_name(profile, i).text));
    }
}

static struct word *add_miss_cells(struct word *cell, const number_list *misses,
                                   const struct profile_result *profile) {
    for (size_t i = 0; i < size_min(profile->levels.count, MOST_LEVELS); i++) {
        *cell++ = format_amount(i < misses->count ? misses->items[i] : NAN);
    }
    return cell;
}

static void add_row(struct table *table, const struct profile_tabling *tabling,
                    struct sentence label, const struct traffic *traffic) {
    double share = share_of_cost(traffic, tabling->profile);
    if (table->row_count == tabling->most_rows || !(share >= LEAST_SHARE)) {
        return;
    }
    struct table_row *row = &table->rows[table->row_count++];
    row->label = label_from(label, tabling->arena);
    row->cells[0] = format_share(share);
    row->cells[1] = format_amount(traffic->accesses);
    struct word *cell = add_miss_cells(&row->cells[2], &traffic->misses, tabling->profile);
    cell[0] = format_share(traffic->line_use);
    cell[1] = traffic->working_set_bytes ? format_bytes((double)traffic->working_set_bytes)
                                         : word_from("-");
}

static void add_code_rows(struct table *table, const struct profile_tabling *tabling,
                          const code_row_list *rows, enum profile_view view) {
    FOR_EACH(row, *rows) {
        struct sentence label = {{0}};
        if (view == VIEW_LINES) {
            SAY(&label, "%s:%zu, ", path_basename(text_or(row->file, "?")), row->line);
        }
        SAY(&label, "%s", text_or(row->name, view == VIEW_ZONES ? "(outside any zone)" : "?"));
        add_row(table, tabling, label, &row->traffic);
    }
}

static void add_data_rows(struct table *table, const struct profile_tabling *tabling,
                          enum profile_view view) {
    for (size_t i = 0; view == VIEW_TYPES && i < tabling->profile->types.count; i++) {
        const struct type_row *type = &tabling->profile->types.items[i];
        struct sentence label = {{0}};
        SAY(&label, "%s", text_or(type->name, "?"));
        add_row(table, tabling, label, &type->traffic);
    }
    for (size_t i = 0; view == VIEW_ALLOCATIONS && i < tabling->profile->allocations.count; i++) {
        const struct allocation_row *allocation = &tabling->profile->allocations.items[i];
        struct sentence label = {{0}};
        SAY(&label, "%s%s%s", path_basename(text_or(allocation->name, "?")),
            allocation->type ? ", " : "", text_or(allocation->type, ""));
        add_row(table, tabling, label, &allocation->traffic);
    }
}

bool make_profile_table(struct table *table, const struct profile_tabling *tabling,
                        enum profile_view view) {
    static const char *const headings[VIEW_COUNT] = {"function", "zone", "source line",
                                                     "allocation site or variable", "type"};
    const struct profile_result *profile = tabling->profile;
    table_start(table, headings[view], tabling->most_rows);
    table->row_count = 0;
    table_add_column(table, word_from("cost"));
    table_add_column(table, word_from("accesses"));
    add_miss_columns(table, profile);
    table_add_column(table, word_from("line use"));
    table_add_column(table, word_from("working set"));
    if (view == VIEW_ALLOCATIONS || view == VIEW_TYPES) {
        add_data_rows(table, tabling, view);
    } else {
        add_code_rows(table, tabling,
                      view == VIEW_FUNCTIONS ? &profile->functions
                      : view == VIEW_ZONES   ? &profile->zones
                                             : &profile->lines,
                      view);
    }
    if (table->row_count == 0) {
        table_free(table);
    }
    return table->row_count > 0;
}

bool is_notable_type(const struct type_row *type, const struct profile_result *profile) {
    size_t counted = 0, end = 0;
    bool is_sound = true;
    FOR_EACH(field, type->fields) {
        counted += !isnan(field->accesses);
        is_sound &= field->name && field->offset >= end && field->offset <= type->bytes &&
                    field->bytes <= type->bytes - field->offset;
        end = field->offset + field->bytes;
    }
    return is_sound && counted > 1 && share_of_cost(&type->traffic, profile) >= NOTABLE_SHARE;
}

/* The least number of accesses that gets a row. */
static double least_accesses(const struct type_row *type, size_t most_rows) {
    double least = INFINITY;
    for (size_t rows = 0; rows < most_rows; rows++) {
        double next = 0;
        FOR_EACH(field, type->fields) {
            next = field->accesses < least ? fmax(next, field->accesses) : next;
        }
        least = next;
    }
    return least;
}

void make_field_table(struct table *table, const struct profile_tabling *tabling,
                      const struct type_row *type) {
    static const char *const headings[] = {"offset", "bytes", "accesses", "writes"};
    table_start(table, "field", tabling->most_rows + 1);
    table->row_count = 0;
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        table_add_column(table, word_from(headings[i]));
    }
    add_miss_columns(table, tabling->profile);
    size_t unused_column = table_add_column(table, word_from("fetched, not used"));
    double least =
        type->fields.count > tabling->most_rows ? least_accesses(type, tabling->most_rows) : 0;
    double other_unused = 0;
    size_t others = 0;
    FOR_EACH(field, type->fields) {
        bool is_shown = type->fields.count <= tabling->most_rows ||
                        (field->accesses > 0 && field->accesses >= least);
        if (!is_shown || table->row_count == tabling->most_rows) {
            other_unused += fmax(field->unused_bytes, 0);
            others++;
            continue;
        }
        struct table_row *row = &table->rows[table->row_count++];
        struct sentence label = {{0}};
        SAY(&label, "%s", field->name);
        *row =
            (struct table_row){label_from(label, tabling->arena),
                               {format_word("%zu", field->offset), format_word("%zu", field->bytes),
                                format_amount(field->accesses), format_amount(field->writes)}};
        *add_miss_cells(&row->cells[COUNT_OF(headings)], &field->misses, tabling->profile) =
            isnan(field->unused_bytes) ? word_from("-") : format_bytes(round(field->unused_bytes));
    }
    if (others > 0) {
        struct table_row *row = &table->rows[table->row_count++];
        row->label = arena_format(tabling->arena, "(%zu more)", others);
        row->cells[unused_column] = format_bytes(round(other_unused));
    }
}

void make_sharing_table(struct table *table, const struct profile_tabling *tabling,
                        const struct sharing_row *sharing) {
    static const char *const headings[] = {"byte of the line", "thread", "access", "source line",
                                           "misses had or caused"};
    table_start(table, "data", size_min(sharing->accesses.count, tabling->most_rows));
    table->title = describe_sharing(sharing, tabling->profile);
    for (size_t i = 0; i < COUNT_OF(headings); i++) {
        table_add_column(table, word_from(headings[i]));
    }
    for (size_t i = 0; i < table->row_count; i++) {
        const struct shared_access *access = &sharing->accesses.items[i];
        table->rows[i] = (struct table_row){
            label_from(name_shared_data(access), tabling->arena),
            {format_word("%zu", access->offset), format_word("%zu", access->thread),
             word_from(access->writes ? "writes" : "reads"),
             format_word("%.50s:%zu", path_basename(text_or(access->place.file, "?")),
                         access->place.line),
             format_amount(access->misses)}};
        text_make_printable(table->rows[i].cells[3].text);
    }
}
