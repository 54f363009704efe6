#include "profile/access_types.h"

#include "base/debug/source_lines.h"
#include "base/text.h"
#include "profile/inference.h"

void access_types_free(struct access_types *types) {
    map_free(&types->functions);
}

/* An instruction that reads and writes one operand has one entry. */
static const struct inferred_access *find_access(const inferred_access_list *accesses,
                                                 uint64_t code, bool is_store) {
    const struct inferred_access *last = LAST_UP_TO(*accesses, code), *found = NULL;
    for (size_t i = last ? (size_t)(last - accesses->items) + 1 : 0;
         i-- > 0 && accesses->items[i].code == code;) {
        found = !found || accesses->items[i].is_write == is_store ? &accesses->items[i] : found;
    }
    return found;
}

static struct data_type *name_array(struct code_map *code, const struct debug_file *file,
                                    const struct inferred_access *access) {
    struct arena scratch = {0};
    const struct debug_type *item = access->part.type;
    const char *name =
        text_or(access->array, arena_format(&scratch, "%s[]", type_title(item, true, &scratch)));
    debug_id function = access->array ? access->function : source_function_at(file, access->code);
    const char *owner = function ? debug_name(file, function, &scratch) : NULL;
    struct data_type *array =
        named_array(&code->types,
                    arena_format(&scratch, "%s%s%s", name, owner ? " in " : "", text_or(owner, "")),
                    item->bytes);
    array->item = item;
    arena_free(&scratch);
    return array;
}

static struct access_type describe_access(struct code_map *code, const struct debug_file *file,
                                          const struct inferred_access *access, bool is_range) {
    struct data_type *type = intern_type(&code->types, access->part.type);
    size_t offset = access->part.offset;
    while (type && type->has_elements && element_at(type, offset)) {
        const struct data_field *field = element_at(type, offset);
        type = field->element;
        offset = (offset - field->offset) % type->bytes;
    }
    if (type && type->fields.count > 0 && !is_range) {
        struct type_span span = {access->is_weak ? NULL : type->source,
                                 access->is_exact ? offset : 0,
                                 access->is_exact ? offset + 1 : type->bytes};
        return (struct access_type){false, type, span, access->is_exact, access->stride, offset};
    }
    struct type_span any_byte = {is_range || access->is_weak ? NULL : access->part.type, 0,
                                 access->part.type->bytes};
    return (struct access_type){false, name_array(code, file, access), any_byte, false,
                                access->stride};
}

struct access_type type_of_access(struct access_types *types, struct traced_access access,
                                  bool is_range) {
    struct code_map *code = types->code;
    const struct traced_module *module = module_at(code, access.code);
    const struct traced_function *function =
        module && module->debug ? traced_function_at(module, access.code) : NULL;
    if (!function) {
        return (struct access_type){0};
    }
    inferred_access_list *accesses = map_find(&types->functions, (uintptr_t)function);
    if (!accesses) {
        accesses = map_put(&types->functions, (uintptr_t)function,
                           arena_allocate(code->arena, 1, sizeof *accesses));
        struct effects effects = read_outline(module, function);
        if (effects.count > 0) {
            *accesses = infer_accesses(module->debug, effects.items, effects.count,
                                       function->outline, code->arena);
        }
        free(effects.items);
    }
    const struct inferred_access *inferred =
        find_access(accesses, access.code - module->bias, access.is_store);
    if (!inferred || !inferred->part.type) {
        return (struct access_type){inferred && inferred->is_local && !is_range};
    }
    return describe_access(code, module->debug, inferred, is_range);
}

/* --- Labels. */

static const struct data_field *field_in(const struct data_type *type, size_t offset) {
    return &type->fields.items[field_at(type, offset)];
}

/* C has no base classes, so its structs begin with the same fields as a common header. */
static bool has_same_header(const struct access_type *access, const struct data_type *found,
                            size_t offset) {
    return access->is_exact && offset == access->offset && access->type != found &&
           found->bytes > access->type->bytes &&
           text_equal(field_in(found, offset)->name, field_in(access->type, offset)->name) &&
           text_equal(found->fields.items->name, access->type->fields.items->name);
}

bool agrees_with_label(const struct access_type *access, const struct labels *labels,
                       uint32_t label, uint64_t address) {
    const struct data_type *found = segment_of(labels, label)->shape->type;
    if (!found || found->fields.count == 0 || !access->expected.type) {
        return found && found->fields.count > 0;
    }
    struct label_span span = span_of_label(labels, label, address);
    const struct data_field *field = field_in(found, span.from);
    bool is_struct = access->type->fields.count > 0;
    /* A walk that stays within a field, as through the parts of a vector, needs no array. */
    bool needs_array = access->stride > 0 && !(field->numbers && access->stride < field->bytes) &&
                       (!is_struct || (access->is_exact && access->stride < found->bytes));
    bool is_same_numbers =
        is_struct && access->stride == 0 && access->type->bytes <= field->bytes &&
        text_equal(field->numbers, field_in(access->type, access->offset)->numbers);
    return holds_type((struct type_span){found->source, span.from, span.to}, access->expected,
                      needs_array) ||
           is_same_numbers || (!needs_array && has_same_header(access, found, span.from));
}
