#include "base/debug/debug_index.h"

#include "base/storage.h"
#include "base/text.h"

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

size_t number_of(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Attribute found;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, attribute, &found), &number);
    return number;
}

bool follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target) {
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target);
}

bool find_child(Dwarf_Die *die, int tag, Dwarf_Die *child) {
    FOR_EACH_CHILD(*child, die) {
        if (dwarf_tag(child) == tag) {
            return true;
        }
    }
    return false;
}

Dwarf_Die declaration_of(Dwarf_Die die) {
    Dwarf_Attribute found;
    while (dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &found), &die) ||
           dwarf_formref_die(dwarf_attr(&die, DW_AT_specification, &found), &die)) {
    }
    return die;
}

/* Not dwarf_decl_file, which in some versions takes DWARF 5's file 0 for none. */
const char *file_named_by(Dwarf_Die *die, unsigned attribute) {
    Dwarf_Die unit;
    Dwarf_Files *files = NULL;
    const char *file =
        dwarf_hasattr(die, attribute) &&
                dwarf_getsrcfiles(dwarf_diecu(die, &unit, NULL, NULL), &files, NULL) == 0
            ? dwarf_filesrc(files, number_of(die, attribute), NULL, NULL)
            : NULL;
    return file ? file : "?";
}

// NOLINTNEXTLINE(bugprone-reserved-identifier): its header is C++
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

/* Of the items that start with a uint64_t, how many have one that is no more than `key`. */
#define COUNT_UP_TO(list, key) count_up_to((list).items, (list).count, sizeof *(list).items, key)

static size_t count_up_to(const void *items, size_t count, size_t size, uint64_t key) {
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (*(const uint64_t *)((const char *)items + middle * size) <= key) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

/* 0 unless the whole variable is at one fixed address. */
static Dwarf_Addr address_of(Dwarf_Die *variable) {
    Dwarf_Attribute location, indexed;
    Dwarf_Block block;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    Dwarf_Addr address = 0;
    if (dwarf_formblock(dwarf_attr(variable, DW_AT_location, &location), &block) != 0 ||
        block.length == 0 || (*block.data != DW_OP_addr && *block.data != DW_OP_addrx) ||
        dwarf_getlocation(&location, &steps, &count) != 0 || count != 1) {
        return 0;
    }
    if (steps->atom == DW_OP_addrx && dwarf_getlocation_attr(&location, steps, &indexed) == 0) {
        dwarf_formaddr(&indexed, &address);
    }
    return steps->atom == DW_OP_addr ? steps->number : address;
}

static void add_global(struct debug_file *file, Dwarf_Die *variable) {
    Dwarf_Addr address = address_of(variable);
    Dwarf_Die type;
    Dwarf_Word bytes = 0;
    if (address && follow(variable, DW_AT_type, &type) &&
        dwarf_aggregate_size(&type, &bytes) == 0 && bytes > 0) {
        *LIST_APPEND(&file->arena, file->globals) = (struct debug_global){
            address, bytes, dwarf_dieoffset(variable), dwarf_dieoffset(&type)};
    }
}

/* The linker moves a function that it discards to address 0. */
static bool add_code(struct debug_file *file, Dwarf_Die *function, bool is_traced) {
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(function, at, &base, &start, &end)) > 0;) {
        if (start > 1) {
            *LIST_APPEND(&file->arena, file->code) =
                (struct code_range){start, end, dwarf_dieoffset(function), is_traced};
        }
    }
    return !dwarf_hasattr(function, DW_AT_declaration);
}

/* Returns the last entry within it. */
static debug_id index_children(struct debug_file *file, Dwarf_Die *parent, size_t scope,
                               bool is_traced) {
    debug_id last = dwarf_dieoffset(parent);
    Dwarf_Die child;
    FOR_EACH_CHILD(child, parent) {
        int tag = dwarf_tag(&child);
        last = dwarf_dieoffset(&child);
        if (tag == DW_TAG_variable) {
            add_global(file, &child);
        } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) {
            last = index_children(file, &child, scope, is_traced);
        } else if (tag == DW_TAG_subprogram
                       ? add_code(file, &child, is_traced)
                       : tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
                             tag == DW_TAG_class_type || tag == DW_TAG_union_type) {
            *LIST_APPEND(&file->arena, file->scopes) = (struct debug_scope){last, last, scope};
            size_t inner = file->scopes.count;
            last = index_children(file, &child, inner, is_traced);
            file->scopes.items[inner - 1].last_child = last;
        }
    }
    return last;
}

static bool has_optimizing_flag(const char *flags) {
    bool optimizes = false;
    for (const char *at = flags; (at = strstr(at, " -O")); at++) {
        optimizes = !text_starts_with(at, " -O0");
    }
    return optimizes;
}

struct debug_file *debug_file_open(const char *path, struct failure *failure) {
    struct debug_file *file = must_allocate(1, sizeof *file);
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    file->dwarf = dwarf_begin(file->descriptor, DWARF_C_READ);
    if (!file->dwarf) {
        describe_failure(failure, "%s has no line tables; it may have been stripped",
                         path_basename(path));
        debug_file_close(file);
        return NULL;
    }
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(file->dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        Dwarf_Attribute producer;
        const char *flags =
            text_or(dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &producer)), "");
        bool is_by_gcc = strstr(flags, "-fsanitize=thread");
        bool is_traced = is_by_gcc || strstr(flags, "-fsanitize=kernel-address");
        file->was_traced_by_gcc |= is_by_gcc;
        file->was_optimized |= is_traced && has_optimizing_flag(flags);
        index_children(file, &unit, 0, is_traced);
    }
    LIST_SORT(file->code, compare_u64);
    LIST_SORT(file->globals, compare_u64);
    return file;
}

void debug_file_close(struct debug_file *file) {
    if (file) {
        dwarf_end(file->dwarf);
        close(file->descriptor);
        arena_free(&file->arena);
        free(file);
    }
}

const struct debug_global *debug_global_at(const struct debug_file *file, uint64_t address) {
    size_t count = COUNT_UP_TO(file->globals, address);
    const struct debug_global *global = count > 0 ? &file->globals.items[count - 1] : NULL;
    return global && address - global->address < global->bytes ? global : NULL;
}

static const struct code_range *code_at(const struct debug_file *file, uint64_t address) {
    size_t count = COUNT_UP_TO(file->code, address);
    return count > 0 && address < file->code.items[count - 1].end ? &file->code.items[count - 1]
                                                                  : NULL;
}

bool is_traced_code(const struct debug_file *file, uint64_t address) {
    const struct code_range *range = code_at(file, address);
    return range && range->is_traced;
}

bool was_traced_by_gcc(const struct debug_file *file) {
    return file->was_traced_by_gcc;
}

bool was_optimized(const struct debug_file *file) {
    return file->was_optimized;
}

static void descend(Dwarf_Die *scope, Dwarf_Addr address, struct nesting *nesting) {
    Dwarf_Die child;
    FOR_EACH_CHILD(child, scope) {
        int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
            dwarf_haspc(&child, address) > 0) {
            if (tag != DW_TAG_lexical_block && nesting->depth < NESTING_LIMIT) {
                nesting->functions[nesting->depth++] = child;
            }
            descend(&child, address, nesting);
            return;
        }
    }
}

struct nesting nesting_at(const struct debug_file *file, uint64_t address) {
    struct nesting nesting = {.depth = 0};
    const struct code_range *range = code_at(file, address);
    if (range && dwarf_offdie(file->dwarf, range->function, nesting.functions)) {
        nesting.depth = 1;
        descend(nesting.functions, address, &nesting);
    }
    return nesting;
}

const char *qualified_name(const struct debug_file *file, Dwarf_Die *die, bool with_arguments,
                           struct arena *arena) {
    Dwarf_Die declaration = declaration_of(*die), outer;
    debug_id id = dwarf_dieoffset(&declaration);
    size_t scope = COUNT_UP_TO(file->scopes, id - 1);
    while (scope > 0 && file->scopes.items[scope - 1].last_child < id) {
        scope = file->scopes.items[scope - 1].outer;
    }
    const char *prefix =
        scope > 0 && dwarf_offdie(file->dwarf, file->scopes.items[scope - 1].id, &outer)
            ? qualified_name(file, &outer, with_arguments, arena)
            : "";
    const char *name = text_or(dwarf_diename(&declaration), "");
    if (text_starts_with(name, "operator()") && !dwarf_hasattr(&declaration, DW_AT_linkage_name) &&
        (scope == 0 || !dwarf_hasattr(&outer, DW_AT_name))) {
        name = "lambda";
    }
    size_t length =
        with_arguments || text_starts_with(name, "operator") ? strlen(name) : strcspn(name, "<");
    return arena_format(arena, "%s%s%.*s", prefix, *prefix && length > 0 ? "::" : "", (int)length,
                        name);
}

const char *debug_name(const struct debug_file *file, debug_id id, struct arena *arena) {
    Dwarf_Die die;
    return dwarf_offdie(file->dwarf, id, &die)
               ? text_or(arena_text(arena, qualified_name(file, &die, false, arena)), "?")
               : "?";
}

debug_id debug_pointee(const struct debug_file *file, debug_id type) {
    Dwarf_Die die;
    return dwarf_offdie(file->dwarf, type, &die) && dwarf_peel_type(&die, &die) == 0 &&
                   dwarf_tag(&die) == DW_TAG_pointer_type && follow(&die, DW_AT_type, &die)
               ? dwarf_dieoffset(&die)
               : 0;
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

static bool is_scaffolding(const char *name) {
    static const char *const starts[] = {"__",  "_start", "_init",          "_fini",       "_dl_",
                                         "cd_", "atexit", "pthread_atfork", "call_weak_fn"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        found |= text_starts_with(name, starts[i]);
    }
    return found || strstr(name, "_sub_I_");
}

static void add_if_untraced(const struct debug_file *file, const GElf_Sym *symbol, const char *name,
                            text_list *names, struct arena *arena) {
    /* Thunks and the like are too small to matter, and have no debug information. */
    enum { LEAST_BYTES = 32 };
    if (name && GELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_size >= LEAST_BYTES &&
        !is_scaffolding(name) && !is_traced_code(file, symbol->st_value)) {
        char *plain = text_starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
        const char *shown = text_or(plain, name);
        if (!strstr(shown, "thunk to ")) {
            int length = 1 + (int)strcspn(shown + (*shown != 0), "(<"); /* without arguments */
            *LIST_APPEND(arena, *names) =
                arena_text(arena, format_word("%.*s", length, shown).text);
        }
        free(plain);
    }
}

text_list untraced_functions(const struct debug_file *file, struct arena *arena) {
    text_list names = {0};
    Elf *elf = dwarf_getelf(file->dwarf);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        Elf_Data *symbols = gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB
                                ? elf_getdata(section, NULL)
                                : NULL;
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
            add_if_untraced(file, &symbol, elf_strptr(elf, header.sh_link, symbol.st_name), &names,
                            arena);
        }
    }
    return names;
}
