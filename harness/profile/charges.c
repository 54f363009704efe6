#include "profile/charges.h"

#include "base/os/pages.h"

void charges_start(struct charges *charges, struct memory_map *memory, struct tallies *tallies) {
    *charges = (struct charges){
        memory, tallies, .table = pages_map_table(sizeof *charges->table << QUICK_CHARGE_BITS)};
}

void charges_free(struct charges *charges) {
    pages_unmap(charges->table, sizeof *charges->table << QUICK_CHARGE_BITS);
    map_free(&charges->known);
}

static void find_fields(struct tally_key *key, uint64_t offset_in_array, size_t bytes) {
    const struct data_type *type = key->kind.type;
    size_t offset = offset_in_array % type->bytes, first = field_at(type, offset);
    size_t last = field_at(type, (offset + size_min(bytes, type->bytes) - 1) % type->bytes);
    if (offset + bytes > type->bytes && last >= first) {
        last = (first + type->fields.count - 1) % type->fields.count;
    }
    key->first_field = (uint32_t)first;
    key->last_field = (uint32_t)last;
}

static struct charge *make_charge(const struct charges *charges, const struct touch *touch,
                                  const char *zone) {
    struct charge *charge = slab_allocate(
        &charges->tallies->slabs, sizeof *charge + touch->access_count * sizeof(struct tally *));
    *charge = (struct charge){touch->site, touch->stored, (uint32_t)(touch->address - touch->base)};
    for (; charge->count < touch->access_count; charge->count++) {
        struct traced_access access = touch->accesses[charge->count];
        struct location found = locate(charges->memory, touch->address + access.offset);
        struct tally_key key = {
            {place_of_code(charges->memory->code, access.code), zone, found.origin, found.type},
            .is_store = access.is_store};
        if (found.type && found.type->fields.count > 0) {
            find_fields(&key, touch->address + access.offset - found.start, access.bytes);
        }
        charge->tallies[charge->count] = tally_for(charges->tallies, &key);
    }
    return charge;
}

static void hand_over_events(struct quick_charge *quick) {
    for (size_t i = 0; i < quick->charge->count; i++) {
        quick->charge->tallies[i]->now[ACCESSES] += quick->events;
    }
    quick->events = 0;
}

static void flush_charge(struct quick_charge *quick) {
    if (quick->key) {
        hand_over_events(quick);
    }
    quick->key = 0;
}

void flush_charges(struct charges *charges) {
    FOR_EACH(quick, charges->loaded) {
        flush_charge(*quick);
    }
    charges->loaded.count = 0;
}

void forget_charges(struct charges *charges) {
    flush_charges(charges);
    map_free(&charges->known);
}

/* Each length of a piece has a charge of its own, which no plain event's key must find. */
static uint64_t key_of_touch(const struct touch *touch, uint32_t zone_number) {
    uint64_t key = charge_key(touch->site->address, zone_number);
    return touch->site->note.kind == EVENT_PLAIN
               ? key
               : key | 1 << 16 | (uint64_t)(touch->accesses->bytes - 1) << 10 |
                     (uint64_t)(touch->stored != 0) << 9;
}

struct quick_charge *load_charge(struct charges *charges, const struct touch *touch,
                                 struct zone zone, uint32_t label) {
    uint64_t key = key_of_touch(touch, zone.number);
    struct quick_charge *quick = find_charge(charges->table, key, label);
    if (quick && quick->events > INT32_MAX) { /* one record of a range has any number */
        hand_over_events(quick);
    }
    if (quick) {
        return quick;
    }
    uint64_t digest = digest_word(scramble(key), label);
    struct charge *charge = map_find(&charges->known, digest);
    charge =
        charge ? charge : map_put(&charges->known, digest, make_charge(charges, touch, zone.name));
    for (size_t i = 0; i < charge->count; i++) {
        open_tally(charges->tallies, charge->tallies[i]);
    }
    quick = first_place(charges->table, key);
    quick = quick->key ? second_place(charges->table, key, label) : quick;
    if (!quick->key) {
        *LIST_APPEND(charges->tallies->arena, charges->loaded) = quick;
    }
    flush_charge(quick);
    *quick = (struct quick_charge){key, touch->used, charge, label};
    return quick;
}
