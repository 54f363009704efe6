#include "base/debug/allocation_types.h"

#include "base/debug/debug_index.h"
#include "base/text.h"

#include <string.h>

/* A compiler lists them with a function's declaration or with its abstract definition. */
static bool find_template_argument(Dwarf_Die function, Dwarf_Die *type) {
    Dwarf_Die parameter;
    do {
        if (find_child(&function, DW_TAG_template_type_parameter, &parameter)) {
            return follow(&parameter, DW_AT_type, type);
        }
    } while (follow(&function, DW_AT_abstract_origin, &function) ||
             follow(&function, DW_AT_specification, &function));
    return false;
}

debug_id type_allocated_by(const struct debug_file *file, debug_id function) {
    Dwarf_Die die, type;
    const char *name = dwarf_offdie(file->dwarf, function, &die) ? dwarf_diename(&die) : NULL;
    if (text_equal(name, "allocate") && follow(&die, DW_AT_type, &type)) {
        return debug_pointee(file, dwarf_dieoffset(&type));
    }
    return name && text_starts_with(name, "make_unique") && find_template_argument(die, &type)
               ? dwarf_dieoffset(&type)
               : 0;
}

bool returns_raw_memory(const struct debug_file *file, debug_id function) {
    Dwarf_Die die, type;
    /* So does a thread's start function, but it takes a pointer and no size. */
    Dwarf_Die parameter;
    bool takes_a_number = false;
    if (!dwarf_offdie(file->dwarf, function, &die) || !follow(&die, DW_AT_type, &type) ||
        dwarf_peel_type(&type, &type) != 0 || dwarf_tag(&type) != DW_TAG_pointer_type ||
        dwarf_hasattr(&type, DW_AT_type)) {
        return false;
    }
    die = declaration_of(die);
    FOR_EACH_CHILD(parameter, &die) {
        takes_a_number |= dwarf_tag(&parameter) == DW_TAG_formal_parameter &&
                          follow(&parameter, DW_AT_type, &type) &&
                          dwarf_peel_type(&type, &type) == 0 &&
                          dwarf_tag(&type) == DW_TAG_base_type;
    }
    return takes_a_number;
}

struct constructor_search {
    const struct debug_file *file;
    int line;
    debug_id largest;
    size_t bytes;
};

static void consider_callee(struct constructor_search *search, Dwarf_Die callee) {
    Dwarf_Die self, type;
    callee = declaration_of(callee);
    if (!find_child(&callee, DW_TAG_formal_parameter, &self) ||
        !dwarf_hasattr(&self, DW_AT_artificial) || !follow(&self, DW_AT_type, &type) ||
        !dwarf_offdie(search->file->dwarf, debug_pointee(search->file, dwarf_dieoffset(&type)),
                      &type)) {
        return;
    }
    const char *name = text_or(dwarf_diename(&callee), ""),
               *owner = text_or(dwarf_diename(&type), "?");
    size_t length = strcspn(name, "<");
    if (strcspn(owner, "<") == length && strncmp(name, owner, length) == 0 &&
        number_of(&type, DW_AT_byte_size) > search->bytes) {
        search->largest = dwarf_dieoffset(&type);
        search->bytes = number_of(&type, DW_AT_byte_size);
    }
}

static int line_of_call(Dwarf_Die *call) {
    Dwarf_Attribute attribute;
    Dwarf_Addr after = 0;
    Dwarf_Die unit;
    int line = 0;
    if (dwarf_formaddr(dwarf_attr(call, DW_AT_call_return_pc, &attribute), &after) == 0) {
        dwarf_lineno(dwarf_getsrc_die(dwarf_diecu(call, &unit, NULL, NULL), after - 1), &line);
    }
    return line;
}

static void search_scope(struct constructor_search *search, Dwarf_Die *scope) {
    Dwarf_Die child, callee;
    FOR_EACH_CHILD(child, scope) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_lexical_block) {
            search_scope(search, &child);
        } else if (tag == DW_TAG_inlined_subroutine &&
                   number_of(&child, DW_AT_call_line) == (size_t)search->line) {
            consider_callee(search, child);
        } else if (tag == DW_TAG_call_site && follow(&child, DW_AT_call_origin, &callee) &&
                   line_of_call(&child) == search->line) {
            consider_callee(search, callee);
        }
    }
}

debug_id type_constructed_at(const struct debug_file *file, debug_id function, int line) {
    struct constructor_search search = {file, line};
    Dwarf_Die die;
    if (dwarf_offdie(file->dwarf, function, &die)) {
        search_scope(&search, &die);
    }
    return search.largest;
}
