#include "base/debug/line_table.h"

#include "base/text.h"

struct row {
    struct address_range range;
    uint32_t line, file : 31;
    uint32_t may_mean_file_1 : 1;
};

struct line_table {
    text_list files;          /* by number */
    LIST_OF(struct row) rows; /* by address */
};

/* Not dwarf_srcfiles, whose paths are not those that the compiler was given. */
static const char *read_path(const struct unit *unit, Dwarf_Line_Context context,
                             Dwarf_Unsigned version, Dwarf_Signed number) {
    const char *name = NULL, *folder = unit->folder;
    Dwarf_Unsigned folder_number = 0;
    if (!SUCCEEDS(unit->file, dwarf_srclines_files_data_b, context, number, &name, &folder_number,
                  NULL, NULL, NULL) ||
        !name) {
        return "?";
    }
    if (version >= 5 || folder_number > 0) {
        SUCCEEDS(unit->file, dwarf_srclines_include_dir_data, context, (Dwarf_Signed)folder_number,
                 &folder);
    }
    return path_within(&unit->file->arena, text_or(folder, "."), name);
}

static void read_files(struct unit *unit, Dwarf_Line_Context context, Dwarf_Unsigned version) {
    Dwarf_Signed first = 0, count = 0, end = 0;
    SUCCEEDS(unit->file, dwarf_srclines_files_indexes, context, &first, &count, &end);
    for (Dwarf_Signed number = 0; number < end; number++) {
        *LIST_APPEND(&unit->file->arena, unit->lines->files) =
            number < first ? "?" : read_path(unit, context, version, number);
    }
}

/* libdwarf also takes the start of an epilogue, which newer Clangs mark, for an end. */
static bool ends_sequence(struct dwarf_file *file, Dwarf_Line line) {
    Dwarf_Bool is_end = false, is_epilogue = false;
    return SUCCEEDS(file, dwarf_lineendsequence, line, &is_end) && is_end &&
           SUCCEEDS(file, dwarf_prologue_end_etc, line, &(Dwarf_Bool){0}, &is_epilogue,
                    &(Dwarf_Unsigned){0}, &(Dwarf_Unsigned){0}) &&
           !is_epilogue;
}

/* A row holds until the next of its sequence, so of several at one address only the last counts. */
static void read_rows(struct unit *unit, Dwarf_Line_Context context) {
    struct dwarf_file *file = unit->file;
    Dwarf_Line *lines = NULL;
    Dwarf_Signed count = 0;
    SUCCEEDS(file, dwarf_srclines_from_linecontext, context, &lines, &count);
    Dwarf_Addr sequence_start = 0, start = 0, end = 0;
    bool is_between_sequences = true, may_mean_file_1 = false;
    for (Dwarf_Signed i = 0; i < count; i++, start = end) {
        SUCCEEDS(file, dwarf_lineaddr, lines[i], &end);
        if (is_between_sequences) {
            sequence_start = end;
            may_mean_file_1 = MISREADS_DEFAULT_FILE;
        } else if (start < end && !is_discarded(sequence_start)) {
            Dwarf_Unsigned number = 0, line = 0;
            SUCCEEDS(file, dwarf_line_srcfileno, lines[i - 1], &number);
            SUCCEEDS(file, dwarf_lineno, lines[i - 1], &line);
            may_mean_file_1 &= number == 0;
            *LIST_APPEND(&file->arena, unit->lines->rows) =
                (struct row){{start, end}, (uint32_t)line, (uint32_t)number, may_mean_file_1};
        }
        is_between_sequences = ends_sequence(file, lines[i]);
    }
    LIST_SORT(unit->lines->rows, compare_u64);
}

static const struct line_table *table_of(struct unit *unit) {
    if (!unit->lines) {
        unit->lines = arena_allocate(&unit->file->arena, 1, sizeof *unit->lines);
        Dwarf_Unsigned version = 0; /* an assembler's table need not have the unit's */
        Dwarf_Line_Context context = NULL;
        if (SUCCEEDS(unit->file, dwarf_srclines_b, unit->entry->die, &version, &(Dwarf_Small){0},
                     &context)) {
            read_files(unit, context, version);
            read_rows(unit, context);
            dwarf_srclines_dealloc_b(context);
        }
    }
    return unit->lines;
}

static const char *file_numbered(const struct line_table *table, uint64_t number) {
    return number < table->files.count ? table->files.items[number] : "?";
}

static bool fits_file_1(const struct entry *function, uint32_t line) {
    return number_of(holder_of(function, DW_AT_decl_file), DW_AT_decl_file) == 1 &&
           number_of(holder_of(function, DW_AT_decl_line), DW_AT_decl_line) <= line;
}

struct source_line line_at(const struct entry *function, uint64_t address) {
    const struct line_table *table = table_of(function->unit);
    const struct row *row = LAST_UP_TO(table->rows, address);
    if (!row || address >= row->range.end) {
        return (struct source_line){NULL};
    }
    uint32_t file = row->may_mean_file_1 && fits_file_1(function, row->line) ? 1 : row->file;
    return (struct source_line){file_numbered(table, file), (int)row->line};
}

const char *file_named_by(const struct entry *entry, int attribute) {
    return has_attribute(entry, attribute)
               ? file_numbered(table_of(entry->unit), number_of(entry, attribute))
               : "?";
}
