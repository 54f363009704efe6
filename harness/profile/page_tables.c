#include "profile/page_tables.h"

#include "base/storage.h"
#include "cache/costs.h"
#include "profile/subjects.h"
#include "profile/words.h"

#include <math.h>
#include <string.h>

#define LEAST_SHARE 0.001
/* Code with this much of the time has a row, however few its misses. */
#define NOTABLE_TIME_SHARE 0.1
/* With less of its accesses, a type does not stand for an allocation site. */
#define SOLE_TYPE_SHARE 0.9
enum { SHORTEST_CUT_NAME = 24 };

/* How much of a profile each medium has room for. */
static const struct {
    size_t rows, fields, types, shared_lines;
    double least_type_share; /* for its fields, or for a subclass's row */
} room[] = {[ON_TERMINAL] = {6, 14, 2, 4, 0.05},
            [IN_MARKDOWN] = {20, 20, SIZE_MAX, SIZE_MAX, 0.05},
            [IN_REPORT] = {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX, 0.01}};

/* Only a terminal cuts the name. What comes before it is a place, which is of no use unless whole.
 */
static const char *label_of(struct page *page, const char *before, const char *name) {
    size_t taken = size_min(strlen(before), LONGEST_TERMINAL_LABEL - SHORTEST_CUT_NAME);
    int most = LONGEST_TERMINAL_LABEL - (int)taken;
    char *label = page->medium == ON_TERMINAL && strlen(name) > (size_t)most
                      ? arena_format(&page->arena, "%s%.*s...", before, most - 3, name)
                      : arena_format(&page->arena, "%s%s", before, name);
    text_make_printable(label);
    return label;
}

static void add_amount(struct table *table, struct table_row *row, const char *heading,
                       double amount) {
    table_add_cell(table, row, heading, format_amount(amount), amount);
}

static void add_bytes(struct table *table, struct table_row *row, const char *heading,
                      double bytes) {
    table_add_cell(table, row, heading, isnan(bytes) ? word_from("-") : format_bytes(round(bytes)),
                   bytes);
}

static void add_size(struct table *table, struct table_row *row, const char *heading, size_t size) {
    table_add_cell(table, row, heading, format_word("%zu", size), (double)size);
}

void add_miss_cells(struct table *table, struct table_row *row, const number_list *misses,
                    const struct profile_result *profile) {
    for (size_t i = 0; i < size_min(profile->levels.count, MOST_SHOWN_LEVELS); i++) {
        add_amount(table, row, format_word("%s misses", level_name(profile, i).text).text,
                   i < misses->count ? misses->items[i] : NAN);
    }
}

/* --- The misses by type, function, zone, line and allocation site. */

struct ranked_row {
    const struct traffic *traffic;
    const char *label;
    struct subject subject, place;
    double time_share;
    size_t depth;
};

struct ranking {
    struct page *page;
    const struct profile_result *profile;
    LIST_OF(struct ranked_row) rows;
    size_t offered;
};

static bool has_room_for(struct ranking *ranking, const struct traffic *traffic) {
    enum medium medium = ranking->page->medium;
    return medium == IN_REPORT || (share_of_cost(traffic, ranking->profile) >= LEAST_SHARE &&
                                   ranking->offered++ < room[medium].rows);
}

static void rank(struct ranking *ranking, struct ranked_row row) {
    *LIST_APPEND(&ranking->page->arena, ranking->rows) = row;
}

static bool ends_in_path(const char *file, const char *end) {
    size_t cut = strlen(file) - size_min(strlen(file), strlen(end));
    return text_equal(file + cut, end) && (cut == 0 || file[cut - 1] == '/');
}

/* A terminal has room only for as many of its folders as tell it from the other files. */
static const char *name_place(const struct ranking *ranking, const char *file, size_t line) {
    const char *end = ranking->page->medium == ON_TERMINAL ? path_basename(file) : file;
    FOR_EACH(other, ranking->profile->lines) {
        while (end > file && other->file && text_differs(other->file, file) &&
               ends_in_path(other->file, end)) {
            for (end--; end > file && end[-1] != '/'; end--) {
            }
        }
    }
    return arena_format(&ranking->page->arena, "%s:%zu", end, line);
}

static void rank_code(struct ranking *ranking, const code_row_list *rows, enum view view) {
    struct page *page = ranking->page;
    FOR_EACH(row, *rows) {
        if (!has_room_for(ranking, &row->traffic) && !(row->time_share >= NOTABLE_TIME_SHARE)) {
            continue;
        }
        struct ranked_row ranked = {&row->traffic, .time_share = row->time_share};
        const char *before = "";
        if (view == VIEW_LINES) {
            before = arena_format(&page->arena, "%s, ",
                                  name_place(ranking, text_or(row->file, "?"), row->line));
            ranked.subject = line_subject(row->file, row->line);
        } else if (view == VIEW_FUNCTIONS) {
            struct source_line line = costliest_line_of(ranking->profile, row->name, row->file);
            ranked.subject = function_subject(row->name, row->file);
            ranked.place = line_subject(row->file, line.line ? line.line : row->line);
        }
        /* The report shows each function's place. */
        ranked.label =
            label_of(page, before,
                     view == VIEW_FUNCTIONS && page->medium != IN_REPORT
                         ? name_function(ranking->profile, row->name, row->file).text
                         : text_or(row->name, view == VIEW_ZONES ? "(outside any zone)" : "?"));
        rank(ranking, ranked);
    }
}

static void rank_type(struct ranking *ranking, const struct type_row *type) {
    rank(ranking, (struct ranked_row){&type->traffic,
                                      label_of(ranking->page, type->base ? "of which " : "",
                                               text_or(type->name, "?")),
                                      type_subject(type->name), .depth = type->base != NULL});
}

static void rank_types(struct ranking *ranking) {
    const struct profile_result *profile = ranking->profile;
    enum medium medium = ranking->page->medium;
    FOR_EACH(type, profile->types) {
        if (type->base || !has_room_for(ranking, &type->traffic)) {
            continue;
        }
        rank_type(ranking, type);
        FOR_EACH(subclass, profile->types) {
            if (text_equal(subclass->base, type->name) &&
                (medium == IN_REPORT ||
                 share_of_cost(&subclass->traffic, profile) >= room[medium].least_type_share)) {
                rank_type(ranking, subclass);
            }
        }
    }
}

static void rank_allocations(struct ranking *ranking) {
    struct page *page = ranking->page;
    FOR_EACH(row, ranking->profile->allocations) {
        if (has_room_for(ranking, &row->traffic)) {
            const char *name = row->kind == MEMORY_HEAP && row->site.file
                                   ? name_place(ranking, row->site.file, row->site.line)
                                   : text_or(row->name, "?");
            bool has_type =
                row->type && !text_starts_with(row->type, arena_format(&page->arena, "%s[", name));
            const char *type =
                arena_format(&page->arena, "%s%s", has_type ? row->type : "",
                             has_type && row->type_share < SOLE_TYPE_SHARE ? " and others" : "");
            const char *before = arena_format(&page->arena, "%s%s", name, has_type ? ", " : "");
            rank(ranking, (struct ranked_row){&row->traffic, label_of(page, before, type),
                                              line_subject(row->site.file, row->site.line)});
        }
    }
}

void add_view(struct page *page, const struct profile_result *profile, enum view view) {
    static const char *const headings[VIEW_COUNT] = {"type", "function", "zone", "source line",
                                                     "allocation site or variable"};
    const code_row_list *code[VIEW_COUNT] = {[VIEW_FUNCTIONS] = &profile->functions,
                                             [VIEW_ZONES] = &profile->zones,
                                             [VIEW_LINES] = &profile->lines};
    struct ranking ranking = {page, profile};
    if (code[view]) {
        rank_code(&ranking, code[view], view);
    } else if (view == VIEW_TYPES) {
        rank_types(&ranking);
    } else {
        rank_allocations(&ranking);
    }
    if (ranking.rows.count == 0) {
        return;
    }
    bool has_times = code[view] && has_time_shares(code[view]);
    struct table *table = page_add_table(page, headings[view], ranking.rows.count);
    table->heading = arena_format(&page->arena, "By %s", headings[view]);
    struct table_row *row = table->rows;
    FOR_EACH(ranked, ranking.rows) {
        const struct traffic *traffic = ranked->traffic;
        double share = share_of_cost(traffic, profile);
        *row = (struct table_row){ranked->label, .depth = ranked->depth, ranked->subject,
                                  ranked->place};
        table_add_cell(table, row, "cost", format_share(share), share);
        if (has_times) {
            table_add_cell(table, row, "time", format_share(ranked->time_share),
                           ranked->time_share);
        }
        add_amount(table, row, "accesses", traffic->accesses);
        add_miss_cells(table, row, &traffic->misses, profile);
        table_add_cell(table, row, "line use", format_share(traffic->line_use), traffic->line_use);
        if (profile->traffic.working_set_bytes > 0) {
            add_bytes(table, row, "working set",
                      traffic->working_set_bytes ? (double)traffic->working_set_bytes : NAN);
        }
        row++;
    }
}

/* --- Fields. */

/* Whether it has several fields with figures, which can be drawn. */
static bool has_sound_fields(const struct type_row *type) {
    size_t counted = 0, end = 0;
    bool is_sound = true;
    FOR_EACH(field, type->fields) {
        counted += !isnan(field->accesses);
        is_sound &= field->name && field->offset >= end && field->offset <= type->bytes &&
                    field->bytes <= type->bytes - field->offset;
        end = field->offset + field->bytes;
    }
    return is_sound && counted > 1;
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

static void add_fields(struct page *page, const struct profile_result *profile,
                       const struct type_row *type) {
    size_t most_rows = size_min(room[page->medium].fields, type->fields.count);
    struct struct_result described = struct_of_type(type, profile, &page->arena);
    struct table *table = page_add_table(page, "field", most_rows + 1);
    table->heading = arena_format(&page->arena, "The fields of %s", text_or(type->name, ""));
    table->of_struct = arena_copy(&page->arena, &described, sizeof described);
    table->row_count = 0;
    if (type->base) {
        SAY(&table->title, "Its figures are also in those of its base class %s.", type->base);
    }
    double least = type->fields.count > most_rows ? least_accesses(type, most_rows) : 0;
    double other_unused = 0;
    size_t others = 0;
    FOR_EACH(field, type->fields) {
        bool is_shown =
            type->fields.count <= most_rows || (field->accesses > 0 && field->accesses >= least);
        if (!is_shown || table->row_count == most_rows) {
            other_unused += fmax(field->unused_bytes, 0);
            others++;
            continue;
        }
        struct table_row *row = &table->rows[table->row_count++];
        row->label = label_of(page, "", field->name);
        add_size(table, row, "offset", field->offset);
        add_size(table, row, "bytes", field->bytes);
        add_amount(table, row, "accesses", field->accesses);
        add_amount(table, row, "writes", field->writes);
        add_miss_cells(table, row, &field->misses, profile);
        add_bytes(table, row, "fetched, not used", field->unused_bytes);
    }
    if (others > 0 && table->row_count > 0) {
        struct table_row *row = &table->rows[table->row_count++];
        row->label = arena_format(&page->arena, "(%zu more)", others);
        row->cells[table->column_count - 1] = format_bytes(round(other_unused));
    }
}

void add_field_tables(struct page *page, const struct profile_result *profile) {
    size_t shown = 0;
    FOR_EACH(type, profile->types) {
        if ((!type->base || page->medium == IN_REPORT) && has_sound_fields(type) &&
            share_of_cost(&type->traffic, profile) >= room[page->medium].least_type_share &&
            shown++ < room[page->medium].types) {
            add_fields(page, profile, type);
        }
    }
}

/* --- Sharing. */

/* The end of a long path tells more than its start. */
static struct word place_in_a_cell(const struct source_line *place) {
    enum { LONGEST_FILE = 50 };
    const char *file = text_or(place->file, "?");
    size_t cut = strlen(file) - size_min(strlen(file), LONGEST_FILE);
    return format_word("%s%s:%zu", cut ? "..." : "", file + cut, place->line);
}

static void add_sharing_table(struct page *page, const struct profile_result *profile,
                              const struct sharing_row *sharing) {
    struct table *table =
        page_add_table(page, "data", size_min(sharing->accesses.count, room[page->medium].fields));
    table->title = describe_sharing(sharing, profile);
    table->heading = table->title.text;
    for (size_t i = 0; i < table->row_count; i++) {
        const struct shared_access *access = &sharing->accesses.items[i];
        struct table_row *row = &table->rows[i];
        row->label = label_of(page, "", name_shared_data(access).text);
        row->subject = type_subject(access->type);
        row->place = line_subject(access->place.file, access->place.line);
        add_size(table, row, "byte of the line", access->offset);
        table_add_cell(table, row, "thread", name_thread(profile, access->thread),
                       (double)access->thread);
        table_add_cell(table, row, "access", word_from(access->writes ? "writes" : "reads"), NAN);
        if (page->medium != IN_REPORT) {
            table_add_cell(table, row, "source line", place_in_a_cell(&access->place), NAN);
        }
        add_amount(table, row, "misses had or caused", access->misses);
    }
}

void add_sharing_tables(struct page *page, const struct profile_result *profile) {
    for (size_t i = 0; i < size_min(profile->sharing.count, room[page->medium].shared_lines); i++) {
        add_sharing_table(page, profile, &profile->sharing.items[i]);
    }
}
