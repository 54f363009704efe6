#include "layout/layout.h"

#include <math.h>

double touches_per_item(const struct usage *usage, size_t leaf) {
    double touches = 0;
    for (size_t s = 0; s < usage->system_count; s++) {
        touches += usage->systems[s].visits_per_item * usage->systems[s].leaves[leaf].touches;
    }
    return touches;
}

bool is_used_alike(const struct usage *usage, const struct item_field *field) {
    bool alike = true;
    for (size_t s = 0; s < usage->system_count; s++) {
        const struct leaf_usage *leaves = &usage->systems[s].leaves[field->first_leaf];
        for (size_t i = 1; i < field->leaf_count; i++) {
            alike &= leaves[i].touches == leaves[0].touches;
        }
    }
    return alike;
}

struct leaf_usage usage_of_field(const struct system_usage *system,
                                 const struct item_field *field) {
    struct leaf_usage most = {0};
    for (size_t i = 0; i < field->leaf_count; i++) {
        const struct leaf_usage *leaf = &system->leaves[field->first_leaf + i];
        most = (struct leaf_usage){fmax(most.touches, leaf->touches), fmax(most.reads, leaf->reads),
                                   fmax(most.writes, leaf->writes), most.bytes + leaf->bytes};
    }
    return most;
}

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
