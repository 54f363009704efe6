#include "layout/layout.h"

bool is_plain_array(const struct layout_array *array) {
    return array->fields.count == 1 && array->lanes == 1 &&
           array->bytes == array->fields.items->field->bytes;
}

const struct placed_field *find_placed(const struct item_layout *layout,
                                       const struct item_field *field, size_t *index) {
    for (*index = 0; *index < layout->arrays.count; ++*index) {
        FOR_EACH(placed, layout->arrays.items[*index].fields) {
            for (const struct item_field *outer = field; outer; outer = outer->parent) {
                if (outer == placed->field) {
                    return placed;
                }
            }
        }
    }
    return NULL;
}

bool layouts_group_alike(const struct item_layout *a, const struct item_layout *b,
                         const struct item *item) {
    size_t partners[LEAF_LIMIT] = {0}; /* for each array of `a`, that of `b` plus 1 */
    bool alike = a->arrays.count == b->arrays.count;
    for (size_t i = 0; alike && i < item->leaves.count; i++) {
        size_t in_a = 0, in_b = 0;
        find_placed(a, item->leaves.items[i], &in_a);
        find_placed(b, item->leaves.items[i], &in_b);
        alike = (partners[in_a] == 0 || partners[in_a] == in_b + 1) &&
                a->arrays.items[in_a].lanes == b->arrays.items[in_b].lanes;
        partners[in_a] = in_b + 1;
    }
    return alike;
}
