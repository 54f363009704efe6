#include "base/debug/allocation_types.h"

#include "base/debug/debug_index.h"
#include "base/text.h"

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
