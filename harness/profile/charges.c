#include "profile/charges.h"

#include "base/os/pages.h"

void charges_start(struct charges *charges, struct memory_map *memory, struct tallies *tallies,
                   const struct call_tree *calls) {
    *charges =
        (struct charges){memory,
                         tallies,
                         calls,
                         {memory->code},
                         .table = pages_map_table(sizeof *charges->table << QUICK_CHARGE_BITS)};
}

void charges_free(struct charges *charges) {
    pages_unmap(charges->table, sizeof *charges->table << QUICK_CHARGE_BITS);
    access_types_free(&charges->types);
    map_free(&charges->known);
}

/* --- The types of a touch. */

/* Of a site, by the accesses of its touches. A range has one that stores, and may have another. */
static const struct access_type *types_of_site(struct charges *charges, struct trace_site *site) {
    if (site->data) {
        return site->data;
    }
    bool is_range = site->note.kind != EVENT_PLAIN;
    size_t count = is_range ? 2 : site->note.access_count;
    struct access_type *types = site->data =
        arena_allocate(charges->tallies->arena, count, sizeof *types);
    for (size_t i = 0; i < count; i++) {
        struct traced_access access = site->accesses[is_range ? 0 : i];
        access.is_store = is_range ? i : access.is_store;
        types[i] = type_of_access(&charges->types, access, is_range);
    }
    return types;
}

static const struct access_type *type_in_touch(struct charges *charges, const struct touch *touch,
                                               size_t index) {
    return &types_of_site(
        charges,
        touch->site)[touch->site->note.kind == EVENT_PLAIN ? index : touch->accesses->is_store];
}

static void paint_where_overruled(struct charges *charges, const struct touch *touch) {
    struct memory_map *memory = charges->memory;
    uint64_t painted = 0;
    for (size_t i = 0; i < touch->access_count; i++) {
        const struct access_type *type = type_in_touch(charges, touch, i);
        uint64_t address = touch->address + touch->accesses[i].offset;
        if (type->is_local) {
            paint_local(memory, address, touch->accesses[i].bytes);
        } else if (type->is_exact && address - type->offset != painted) {
            uint32_t label = label_at(memory, address);
            if (!segment_of(&memory->labels, label)->shape->is_final &&
                !agrees_with_label(type, &memory->labels, label, address)) {
                painted = address - type->offset;
                paint_object(memory, type->type, painted, address, touch->accesses[i].bytes);
            }
        }
    }
}

static void find_fields(struct tally_key *key, size_t offset, size_t bytes) {
    const struct data_type *type = key->kind.type;
    size_t first = field_at(type, offset);
    size_t last = field_at(type, (offset + size_min(bytes, type->bytes) - 1) % type->bytes);
    if (offset + bytes > type->bytes && last >= first) {
        last = (first + type->fields.count - 1) % type->fields.count;
    }
    key->first_field = (uint32_t)first;
    key->last_field = (uint32_t)last;
}

/* What has been painted wins if the access agrees with it. Else the access knows better. */
static void find_data(struct tally_key *key, struct memory_map *memory,
                      const struct access_type *type, uint64_t address, size_t bytes) {
    uint32_t label = label_at(memory, address);
    const struct shape *shape = segment_of(&memory->labels, label)->shape;
    key->kind.origin = shape->origin;
    key->kind.type = shape->type;
    size_t offset = type->offset;
    if (!shape->origin) { /* it shares its word */
        struct location found = locate(memory, address);
        key->kind.origin = found.origin;
        key->kind.type = found.type;
        offset = found.type ? (address - found.start) % found.type->bytes : 0;
    } else if (agrees_with_label(type, &memory->labels, label, address)) {
        offset = span_of_label(&memory->labels, label, address).to - 1;
    } else if (type->type && !shape->is_final &&
               (type->type->source || !shape->type || shape->type->source)) {
        key->kind.type = type->type; /* but a global's own name is better than a pointer's */
    } else if (!shape->type && shape->origin == memory->stack) {
        key->kind.type = memory->locals->type;
    }
    if (key->kind.type && key->kind.type->fields.count > 0) {
        find_fields(key, offset, bytes);
    }
}

/* --- Charges. */

static struct charge *make_charge(struct charges *charges, const struct touch *touch,
                                  uint16_t zone) {
    struct charge *charge = slab_allocate(
        &charges->tallies->slabs, sizeof *charge + touch->access_count * sizeof(struct tally *));
    *charge = (struct charge){touch->site, touch->stored, (uint32_t)(touch->address - touch->base)};
    for (; charge->count < touch->access_count; charge->count++) {
        struct traced_access access = touch->accesses[charge->count];
        const struct inline_chain *chain = chain_of_code(charges->memory->code, access.code);
        const char *name =
            charges->calls->zone_names.items[zone_of_code(charges->calls, chain, zone)];
        struct tally_key key = {{chain->blamed, name}, .is_store = access.is_store, chain};
        find_data(&key, charges->memory, type_in_touch(charges, touch, charge->count),
                  touch->address + access.offset, access.bytes);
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
static uint64_t key_of_touch(const struct touch *touch, uint16_t zone) {
    uint64_t key = charge_key(touch->site->address, zone);
    return touch->site->note.kind == EVENT_PLAIN
               ? key
               : key | 1 | (uint64_t)(touch->accesses->bytes - 1) << 58 |
                     (uint64_t)(touch->stored != 0) << 57;
}

/* A label that a site overrules never has a charge there. */
struct quick_charge *load_charge(struct charges *charges, const struct touch *touch,
                                 uint16_t zone) {
    uint64_t key = key_of_touch(touch, zone);
    uint32_t label = label_at(charges->memory, touch->address);
    struct quick_charge *quick = find_charge(charges->table, key, label);
    struct charge *charge = quick ? NULL : map_find(&charges->known, digest_pair(key, label));
    if (!quick && !charge) {
        paint_where_overruled(charges, touch);
        label = label_at(charges->memory, touch->address);
        quick = find_charge(charges->table, key, label);
    }
    if (quick && quick->events > INT32_MAX) { /* one record of a range has any number */
        hand_over_events(quick);
    }
    if (quick) {
        return quick;
    }
    uint64_t digest = digest_pair(key, label);
    charge = map_find(&charges->known, digest);
    charge = charge ? charge : map_put(&charges->known, digest, make_charge(charges, touch, zone));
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
