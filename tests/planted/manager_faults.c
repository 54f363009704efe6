/* Variants of `manager` that are wrong on purpose. */
#define cd_variant_manager_vector original_of_manager_faults
#include "manager/vector.c" // NOLINT(bugprone-suspicious-include)

static bool insert_blindly(void *state, const struct cd_object *objects, size_t count) {
    return append(state, objects, count);
}

static const struct cd_manager_operations keeps_duplicates = {.create = create,
                                                              .iterate = iterate,
                                                              .find = find,
                                                              .find_dependent = find_dependent,
                                                              .insert = insert_blindly,
                                                              .erase = erase,
                                                              .export_all = export_all,
                                                              .destroy = destroy};
CD_VARIANT(manager, keeps_duplicates, keeps_duplicates, .kind = CD_USER);

static void find_but_not_zero(const void *state, const uint64_t *keys, size_t count,
                              uint64_t *tags) {
    for (size_t i = 0; i < count; i++) {
        tags[i] = keys[i] ? cd_tag_of(lookup(state, keys[i])) : CD_NOT_FOUND;
    }
}

static const struct cd_manager_operations reserves_zero = {.create = create,
                                                           .iterate = iterate,
                                                           .find = find_but_not_zero,
                                                           .find_dependent = find_dependent,
                                                           .insert = insert,
                                                           .erase = erase,
                                                           .export_all = export_all,
                                                           .destroy = destroy};
CD_VARIANT(manager, reserves_zero, reserves_zero, .kind = CD_USER);
