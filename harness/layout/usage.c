#include "layout/usage.h"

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
