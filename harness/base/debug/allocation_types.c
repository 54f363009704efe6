#include "base/debug/allocation_types.h"

#include "base/debug/debug_index.h"
#include "base/text.h"

#include <string.h>

/* A compiler lists them with a function's declaration or with its abstract definition. */
static struct entry *first_template_argument(struct entry *function) {
    struct entry *parameter = NULL;
    for (int step = 0; step < CHAIN_LIMIT && function && !parameter; step++) {
        parameter = find_child(function, DW_TAG_template_type_parameter);
        function = origin_of(function);
    }
    return type_of(parameter);
}

debug_id type_allocated_by(const struct debug_file *file, debug_id function) {
    struct entry *entry = entry_at(file->dwarf, function);
    const char *name = text_or(name_of(entry), "");
    return text_equal(name, "allocate")            ? id_of(pointee_of(type_of(entry)))
           : text_starts_with(name, "make_unique") ? id_of(first_template_argument(entry))
                                                   : 0;
}

bool returns_raw_memory(const struct debug_file *file, debug_id function) {
    struct entry *entry = entry_at(file->dwarf, function), *result = peeled(type_of(entry));
    if (tag_of(result) != DW_TAG_pointer_type || has_attribute(result, DW_AT_type)) {
        return false;
    }
    /* So does a thread's start function, but it takes a pointer and no size. */
    bool takes_a_number = false;
    FOR_EACH_CHILD(child, declaration_of(entry)) {
        takes_a_number |= child->tag == DW_TAG_formal_parameter &&
                          tag_of(peeled(type_of(child))) == DW_TAG_base_type;
    }
    return takes_a_number;
}

/* NULL unless the function is a constructor. */
static struct entry *class_constructed_by(struct entry *function) {
    function = declaration_of(function);
    struct entry *self = find_child(function, DW_TAG_formal_parameter);
    struct entry *class = has_attribute(self, DW_AT_artificial) ? pointee_of(type_of(self)) : NULL;
    const char *name = text_or(name_of(function), ""), *owner = text_or(name_of(class), "?");
    size_t length = strcspn(name, "<");
    return strcspn(owner, "<") == length && strncmp(name, owner, length) == 0 ? class : NULL;
}

static int line_of_call(const struct entry *call) {
    return line_at(call, address_of(call, DW_AT_call_return_pc) - 1).line;
}

static struct entry *largest_constructed_in(struct entry *scope, int line) {
    struct entry *largest = NULL;
    FOR_EACH_CHILD(child, scope) {
        struct entry *class = NULL;
        if (child->tag == DW_TAG_lexical_block) {
            class = largest_constructed_in(child, line);
        } else if (child->tag == DW_TAG_inlined_subroutine &&
                   number_of(child, DW_AT_call_line) == (size_t)line) {
            class = class_constructed_by(child);
        } else if (child->tag == DW_TAG_call_site && line_of_call(child) == line) {
            class = class_constructed_by(follow(child, DW_AT_call_origin));
        }
        if (class && number_of(class, DW_AT_byte_size) > number_of(largest, DW_AT_byte_size)) {
            largest = class;
        }
    }
    return largest;
}

debug_id type_constructed_at(const struct debug_file *file, debug_id function, int line) {
    return id_of(largest_constructed_in(entry_at(file->dwarf, function), line));
}
