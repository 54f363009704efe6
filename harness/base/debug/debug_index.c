#include "base/debug/debug_index.h"

#include "base/text.h"

#include <string.h>

/* Whether its name is part of the names of what it holds. */
static bool is_named_scope(const struct entry *entry) {
    return entry->tag == DW_TAG_namespace || entry->tag == DW_TAG_structure_type ||
           entry->tag == DW_TAG_class_type || entry->tag == DW_TAG_union_type ||
           entry->tag == DW_TAG_subprogram;
}

static bool may_hold_definitions(const struct entry *entry) {
    return entry->tag == DW_TAG_subprogram
               ? !has_attribute(entry, DW_AT_declaration)
               : entry->tag == DW_TAG_lexical_block || is_named_scope(entry);
}

/* --- Code. */

static void add_part(struct code *outer, struct entry *entry) {
    struct arena *arena = &entry->unit->file->arena, scratch = {0};
    range_list ranges = ranges_of(entry, &scratch);
    struct code *part =
        ranges.count ? arena_copy(arena, &(struct code){entry}, sizeof *part) : NULL;
    FOR_EACH(range, ranges) {
        *LIST_APPEND(arena, outer->parts) = (struct code_range){*range, part};
        part->bytes += range->end - range->start;
    }
    arena_free(&scratch);
}

static void add_functions(struct code *unit, struct entry *scope) {
    FOR_EACH_CHILD(child, scope) {
        if (may_hold_definitions(child)) {
            if (child->tag == DW_TAG_subprogram) {
                add_part(unit, child);
            }
            add_functions(unit, child);
        }
    }
}

static void add_inlined_calls(struct code *function, struct entry *scope) {
    FOR_EACH_CHILD(child, scope) {
        if (child->tag == DW_TAG_inlined_subroutine) {
            add_part(function, child);
        } else if (child->tag == DW_TAG_lexical_block) {
            add_inlined_calls(function, child);
        }
    }
}

/* Several units may claim one inline function. The linker kept the first, so that sorts last, where
 * a search ends. */
static int compare_parts(const void *left, const void *right) {
    const struct code_range *a = left, *b = right;
    int order = compare_u64(&a->range.start, &b->range.start);
    return order ? order : compare_u64(&b->code->entry->id, &a->code->entry->id);
}

static void read_code(struct code *code) {
    struct entry *entry = code->entry;
    if (entry == entry->unit->entry) {
        add_functions(code, entry);
    } else {
        add_inlined_calls(code, entry);
        code->name = name_of(entry);
        code->declaration = declaration_of(entry);
        code->declared_line = number_of(code->declaration, DW_AT_decl_line);
        code->call = (struct source_line){file_named_by(entry, DW_AT_call_file),
                                          (int)number_of(entry, DW_AT_call_line)};
    }
    LIST_SORT(code->parts, compare_parts);
    code->is_read = true;
}

struct code *code_within(const struct code *outer, uint64_t address) {
    const struct code_range *part = outer ? LAST_UP_TO(outer->parts, address) : NULL;
    if (!part || address >= part->range.end) {
        return NULL;
    }
    if (!part->code->is_read) {
        read_code(part->code);
    }
    return part->code;
}

/* --- Types. */

static bool is_alias(int tag) {
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

struct entry *peeled(struct entry *type) {
    for (int step = 0; step < CHAIN_LIMIT && is_alias(tag_of(type)); step++) {
        type = type_of(type);
    }
    return type;
}

struct entry *pointee_of(struct entry *type) {
    type = peeled(type);
    return tag_of(type) == DW_TAG_pointer_type ? type_of(type) : NULL;
}

size_t length_of(const struct entry *dimension) {
    return has_attribute(dimension, DW_AT_upper_bound) ? number_of(dimension, DW_AT_upper_bound) + 1
                                                       : number_of(dimension, DW_AT_count);
}

static size_t bytes_of(struct entry *type) {
    size_t count = 1;
    type = peeled(type);
    for (int step = 0; step < CHAIN_LIMIT && tag_of(type) == DW_TAG_array_type; step++) {
        FOR_EACH_CHILD(dimension, type) {
            count *= length_of(dimension);
        }
        type = peeled(type_of(type));
    }
    bool is_address = tag_of(type) == DW_TAG_pointer_type ||
                      tag_of(type) == DW_TAG_reference_type ||
                      tag_of(type) == DW_TAG_rvalue_reference_type;
    return count * (is_address ? sizeof(void *) : number_of(type, DW_AT_byte_size));
}

/* --- Globals. */

struct global_index {
    bool is_read;
    LIST_OF(struct debug_global) variables; /* by address */
    struct hash_map by_name;
};

static void add_globals(const struct debug_file *file, struct entry *scope) {
    FOR_EACH_CHILD(child, scope) {
        uint64_t address = child->tag == DW_TAG_variable ? fixed_address_of(child) : 0;
        struct entry *type = is_discarded(address) ? NULL : type_of(child);
        size_t bytes = type ? bytes_of(type) : 0;
        if (bytes > 0) {
            *LIST_APPEND(&file->dwarf->arena, file->globals->variables) =
                (struct debug_global){address, bytes, child->id, type->id};
        } else if (child->tag == DW_TAG_inlined_subroutine || may_hold_definitions(child)) {
            add_globals(file, child);
        }
    }
}

static struct global_index *globals_of(const struct debug_file *file) {
    if (!file->globals->is_read) {
        FOR_EACH(unit, file->dwarf->units) {
            add_globals(file, unit);
        }
        LIST_SORT(file->globals->variables, compare_u64);
        file->globals->is_read = true;
    }
    return file->globals;
}

const struct debug_global *debug_global_at(const struct debug_file *file, uint64_t address) {
    const struct global_index *globals = globals_of(file);
    const struct debug_global *global = LAST_UP_TO(globals->variables, address);
    return global && address - global->address < global->bytes ? global : NULL;
}

const struct debug_global *debug_global_named(const struct debug_file *file, uint32_t digest) {
    struct global_index *globals = globals_of(file);
    for (size_t i = globals->by_name.count > 0 ? SIZE_MAX : 0; i < globals->variables.count; i++) {
        const struct entry *entry = entry_at(file->dwarf, globals->variables.items[i].id);
        const char *symbol = text_of(holder_of(entry, DW_AT_linkage_name), DW_AT_linkage_name);
        if (holder_of(entry, DW_AT_external)) {
            map_put(&globals->by_name,
                    (uint32_t)digest_text(0, text_or(symbol, text_or(name_of(entry), ""))),
                    &globals->variables.items[i]);
        }
    }
    return map_find(&globals->by_name, digest);
}

/* --- Names. */

static struct entry *scope_around(const struct entry *entry) {
    struct entry *scope = entry->parent;
    while (scope && !is_named_scope(scope)) {
        scope = scope->parent;
    }
    return scope;
}

const char *qualified_name(struct entry *entry, bool with_arguments, struct arena *arena) {
    const char *whole = "";
    for (int step = 0; step < CHAIN_LIMIT && entry; step++) {
        const struct entry *declaration = declaration_of(entry);
        const char *name = text_or(text_of(declaration, DW_AT_name), "");
        entry = scope_around(declaration);
        if (text_starts_with(name, "operator()") &&
            !has_attribute(declaration, DW_AT_linkage_name) && !has_attribute(entry, DW_AT_name)) {
            name = "lambda";
        }
        size_t length = with_arguments || text_starts_with(name, "operator") ? strlen(name)
                                                                             : strcspn(name, "<");
        whole =
            arena_format(arena, "%.*s%s%s", (int)length, name, length && *whole ? "::" : "", whole);
    }
    return whole;
}

const char *debug_name(const struct debug_file *file, debug_id id, struct arena *arena) {
    return text_or(arena_text(arena, qualified_name(entry_at(file->dwarf, id), false, arena)), "?");
}

bool is_library_file(const char *path) {
    static const char *const folders[] = {"usr/include/", "usr/local/include/", "/include/c++/",
                                          "/lib/gcc/", "/lib/clang/"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        found = found || strstr(path, folders[i]);
    }
    return found;
}

/* --- The file. */

struct debug_file *debug_file_open(const char *path, struct failure *failure) {
    struct dwarf_file *dwarf = open_dwarf_file(path);
    if (!dwarf) {
        describe_failure(failure, "%s has no line tables; it may have been stripped",
                         path_basename(path));
        return NULL;
    }
    struct debug_file *file = arena_allocate(&dwarf->arena, 1, sizeof *file);
    file->dwarf = dwarf;
    file->globals = arena_allocate(&dwarf->arena, 1, sizeof *file->globals);
    file->types = arena_allocate(&dwarf->arena, 1, sizeof *file->types);
    file->typedefs = arena_allocate(&dwarf->arena, 1, sizeof *file->typedefs);
    FOR_EACH(unit, dwarf->units) {
        add_part(&file->code, unit);
    }
    LIST_SORT(file->code.parts, compare_parts);
    return file;
}

void debug_file_close(struct debug_file *file) {
    if (file) {
        map_free(file->types);
        map_free(file->typedefs);
        map_free(&file->globals->by_name);
        close_dwarf_file(file->dwarf);
    }
}

static const char *flags_of(const struct entry *unit) {
    return text_or(text_of(unit, DW_AT_producer), "");
}

static bool has_optimizing_flag(const char *flags) {
    bool optimizes = false;
    for (const char *at = flags; (at = strstr(at, " -O")); at++) {
        optimizes = !text_starts_with(at, " -O0");
    }
    return optimizes;
}

bool was_optimized(const struct debug_file *file) {
    bool found = false;
    FOR_EACH(unit, file->dwarf->units) {
        found = found || has_optimizing_flag(flags_of(unit));
    }
    return found;
}
