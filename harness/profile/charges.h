/* To whom an event counts, when it happens at one site, in one zone, at memory of one label. */
#ifndef HARNESS_PROFILE_CHARGES_H
#define HARNESS_PROFILE_CHARGES_H

#include "cache/model.h"
#include "profile/access_types.h"
#include "profile/call_tree.h"
#include "profile/tallies.h"

struct charge {
    struct trace_site *site;
    uint64_t stored;
    uint32_t displacement, count;
    struct tally *tallies[]; /* one for each access */
};

/* All that a hit needs of a charge. A site's first has a place of its own in a table, and any
 * others have places by their labels. */
struct quick_charge {
    uint64_t key; /* or 0 */
    uint64_t used;
    struct charge *charge;
    uint32_t label;
    uint32_t events; /* that its tallies do not have yet */
};

enum { QUICK_CHARGE_BITS = 18 };

struct charges {
    struct memory_map *memory;
    struct tallies *tallies;
    const struct call_tree *calls;
    struct access_types types;
    struct hash_map known;
    struct quick_charge *table;
    LIST_OF(struct quick_charge *) loaded; /* since the last flush */
};

void charges_start(struct charges *charges, struct memory_map *memory, struct tallies *tallies,
                   const struct call_tree *calls);
void charges_free(struct charges *charges);

/* Of an EVENT_PLAIN. Only the low 48 bits of the note's address count. */
HOT uint64_t charge_key(uint64_t note, uint16_t zone) {
    return (note & ADDRESS_MASK) | (uint64_t)zone << 48;
}

/* By the note's address, so that the places of one loop lie together. */
HOT struct quick_charge *first_place(struct quick_charge *table, uint64_t key) {
    return &table[key / 8 % (1 << QUICK_CHARGE_BITS)];
}

HOT struct quick_charge *second_place(struct quick_charge *table, uint64_t key, uint32_t label) {
    return &table[(key + ((uint64_t)label << 24)) * GOLDEN_STEP >> (64 - QUICK_CHARGE_BITS)];
}

/* NULL unless it has been loaded since the last flush. */
HOT struct quick_charge *find_charge(struct quick_charge *table, uint64_t key, uint32_t label) {
    struct quick_charge *quick = first_place(table, key);
    if (USUALLY(quick->key == key) && USUALLY(quick->label == label)) {
        return quick;
    }
    quick = second_place(table, key, label);
    return USUALLY(quick->key == key) && USUALLY(quick->label == label) ? quick : NULL;
}

/* Of any touch. It may unload another, and paints memory that the touch shows to be of another
 * type.
 */
struct quick_charge *load_charge(struct charges *charges, const struct touch *touch, uint16_t zone);

/* Adds their events to their tallies, and unloads them. It must come at least every 2^31 records.
 */
void flush_charges(struct charges *charges);
/* For when other code has been loaded. */
void forget_charges(struct charges *charges);

#endif
