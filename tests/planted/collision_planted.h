/* For variants of `collision` that differ from the included one in find_pairs only. */
#ifndef TESTS_COLLISION_PLANTED_H
#define TESTS_COLLISION_PLANTED_H

#define PLANT(name)                                                                                \
    static const struct cd_collision_operations name##_operations = {create, name, destroy};       \
    CD_VARIANT(collision, name, name##_operations, .kind = CD_USER)

#endif
