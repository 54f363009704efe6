/* Finds the fastest layout for a struct of yours. Name the struct, and write each system once:
 *
 *     #include "unit.h"
 *     #define CD_STRUCT struct unit
 *     #include <cacheduel/layout.h>
 *
 *     CD_FILL(u, i) { u->hp = 100; }
 *     CD_EACH(move, u) { u->pos.x += u->vel.x * 0.016f; }
 *     CD_SOME(loot, u, 0.01) { u->gold++; }
 *     CD_PAIRS(hit, a, b, 0.25) { b->hp -= a->damage; }
 *
 *     cacheduel layout units.c
 *
 * A frame runs the systems in that order. cacheduel compiles the file once for each layout: with a
 * new definition of the struct, or with every `u->field` pointed at the field's own array. */
#ifndef CACHEDUEL_LAYOUT_H
#define CACHEDUEL_LAYOUT_H

#ifndef CD_STRUCT
#error                                                                                             \
    "name the struct before you include <cacheduel/layout.h>, as in: #define CD_STRUCT struct unit"
#endif

#include "duel.h"

typedef CD_STRUCT cd_struct;

/* What a system's `u` points to. A helper function takes a CD_ITEM *. */
#define CD_ITEM cd_item

/* Sets up item INDEX, which starts as zeros, or as the default constructor leaves it. */
#define CD_FILL(ITEM, INDEX)                                                                       \
    CD_SYSTEM cd_fill(cd_filled_item *ITEM CD_UNUSED, size_t INDEX CD_UNUSED)

/* Visits every item, in order. */
#define CD_EACH(NAME, ITEM) CD_SYSTEM cd_each_##NAME(cd_item *ITEM CD_UNUSED)

/* Visits SHARE × n random items. `--set NAME=...` changes the share. */
#define CD_SOME(NAME, ITEM, SHARE)                                                                 \
    CD_UNUSED static const double cd_share_##NAME = (SHARE);                                       \
    CD_SYSTEM cd_some_##NAME(cd_item *ITEM CD_UNUSED)

/* Visits SHARE × n random pairs of two different items. */
#define CD_PAIRS(NAME, FIRST, SECOND, SHARE)                                                       \
    CD_UNUSED static const double cd_share_##NAME = (SHARE);                                       \
    CD_SYSTEM cd_pairs_##NAME(cd_item *FIRST CD_UNUSED, cd_item *SECOND CD_UNUSED)

/* Runs once in a frame, for a loop of your own, such as one through a list. */
#define CD_LOOP(NAME) CD_SYSTEM cd_loop_##NAME(void)

/* Declares `CD_ITEM *ITEM` for the item with that index, in a system or in CD_FILL. */
#define CD_AT(ITEM, INDEX)                                                                         \
    cd_item_place cd_where_##ITEM = cd_place_of(INDEX);                                            \
    cd_item *ITEM = cd_item_in(&cd_where_##ITEM)

/* Keeps that field where it is, and all that come before it. */
#define CD_PIN(FIELD) CD_UNUSED static const char cd_pin_##FIELD = 0

/* Each item is a block of its own from malloc, and not part of an array. */
#define CD_ON_HEAP CD_UNUSED static const char cd_is_on_heap = 0

/* Items start as zeros, and no constructor or destructor runs unless your code calls it. */
#define CD_NO_CONSTRUCTOR CD_UNUSED static const char cd_skips_constructor = 0

/* The systems only resemble your program, and the answer says so. */
#define CD_MODEL CD_UNUSED static const char cd_is_model = 0

/* Races a grouping of your own too, as in CD_GROUPING(mine, (pos, vel), (hp, armor)). Each list is
 * one array of structs, and the other fields go into a further one. */
#define CD_GROUPING(NAME, ...) CD_UNUSED static const char cd_grouping_##NAME[] = #__VA_ARGS__

/* For a CD_STRUCT that is a copy of your game's struct: the copy's field NAME has this name in the
 * game, or is no single field if that is empty. The header of --emit checks the game's struct by
 * these names. An array may stand for several, in order: CD_STANDS_FOR(pos, pos.x, pos.y). */
#define CD_STANDS_FOR(NAME, ...) CD_UNUSED static const char cd_stands_for_##NAME[] = #__VA_ARGS__

/* The value of --n. */
static inline size_t cd_item_count(void);

/* The index that comes at that place in a fixed random order of all the items. */
static inline size_t cd_shuffled(size_t place);

/* What follows is for cacheduel itself, and may change in any release. */

static size_t cd_items;

static inline size_t cd_item_count(void) {
    return cd_items;
}

/* Each step maps the numbers up to `mask` one to one, so repeating them comes back below n. */
static inline size_t cd_shuffled(size_t place) {
    unsigned bits = 64 - (unsigned)__builtin_clzll((cd_items - 1) | 3);
    uint64_t mask = (UINT64_C(1) << bits) - 1, index = place;
    do {
        for (int step = 0; step < 3; step++) {
            index = (index * UINT64_C(0x9e3779b97f4a7c15) + 1) & mask;
            index ^= index >> bits / 2;
        }
    } while (index >= cd_items && place < cd_items);
    return (size_t)index;
}

#define CD_UNUSED __attribute__((unused))

#ifdef CD_GENERATING_LAYOUTS
#include "layout_case.h"
#define CD_SYSTEM static inline void
cd_generated_types; /* cacheduel replaces this line */
#else
/* On its own, the file compiles with the struct as it is. Its debug information gives the fields.
 */
typedef cd_struct cd_item, cd_filled_item, *cd_item_place;
#define CD_SYSTEM __attribute__((used)) static void
__attribute__((used)) static cd_struct *cd_struct_holder;
__attribute__((used)) static char cd_struct_is_complete[1 + !sizeof(cd_struct)];

static inline cd_item_place cd_place_of(size_t index) {
    return cd_struct_holder + index;
}

static inline cd_item *cd_item_in(cd_item_place *place) {
    return *place;
}

#ifdef __cplusplus
__attribute__((
    used)) static char cd_destructor_plus_one[2 - std::is_trivially_destructible_v<cd_struct>];
#endif
#endif

#endif
