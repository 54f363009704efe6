#include "profile/advice/visits.h"

#include <string.h>

/* A visit lasts while its item is among the last few that were used. */
enum { OPEN_VISITS = 8, POINTERS_IN_A_VISIT = 8, NEAR_ITEMS = 4, MOST_FIELDS_OF_A_GETTER = 2 };
#define LEAST_LINKED_SHARE 0.5

/* What one function does with the type. */
struct function_use {
    double in_profile, in_bursts; /* accesses */
    bool is_getter;
};

/* The function that begins visits, with all that follows in them. */
struct walker {
    struct modelled_system system;
    double ordered_visits, *linked_visits; /* the second is by the word that links */
};

struct visit {
    struct walker *walker; /* NULL if there is none */
    uint64_t item, last_use;
    double weight; /* how many visits of the whole profile it stands for */
    uint8_t *uses; /* by field: 1 for a read, and 2 for a write */
    struct loaded_pointer {
        uint32_t value;
        size_t offset;
    } pointers[POINTERS_IN_A_VISIT];
    size_t pointer_count;
};

struct study {
    const struct attribution *attribution;
    const struct data_type *type;
    struct arena *arena;
    struct hash_map functions, walkers_by_name;
    LIST_OF(struct walker *) walkers;
    struct visit visits[OPEN_VISITS];
    uint64_t clock;
};

static bool is_of_type(const struct study *study, const struct access_kind *kind) {
    return kind->type && (kind->type == study->type || kind->type->family == study->type);
}

/* A getter touches a field or two, and its stack as it returns. */
static struct function_use *use_by(struct study *study, const struct tally *example) {
    const struct group *function = example->lines->groups[BY_FUNCTION];
    struct function_use *use = map_find(&study->functions, (uintptr_t)function);
    if (use) {
        return use;
    }
    use = map_put(&study->functions, (uintptr_t)function,
                  arena_allocate(study->arena, 1, sizeof *use));
    double on_stack = 0, elsewhere = 0;
    uint64_t fields = 0;
    FOR_EACH(tally, function->tallies) {
        const struct access_kind *kind = &(*tally)->key.kind;
        bool is_own = is_of_type(study, kind);
        *(is_own                               ? &use->in_profile
          : kind->origin->kind == MEMORY_STACK ? &on_stack
                                               : &elsewhere) += (double)(*tally)->total[ACCESSES];
        fields |= (uint64_t)is_own << (*tally)->key.first_field % 64;
    }
    use->is_getter = __builtin_popcountll(fields) <= MOST_FIELDS_OF_A_GETTER &&
                     4 * on_stack >= use->in_profile && 16 * elsewhere < use->in_profile;
    return use;
}

static struct walker *walker_for(struct study *study, const struct tally *tally) {
    const struct call_tree *calls = &study->attribution->calls;
    const char *name = tally->key.kind.place->function;
    if (use_by(study, tally)->is_getter && tally->last_node - 1 < calls->nodes.count - 1) {
        name = calls->nodes.items[tally->last_node].call->blamed->function;
    }
    struct walker *walker = map_find(&study->walkers_by_name, digest_text(0, name));
    if (!walker) {
        size_t fields = study->type->fields.count;
        walker = *LIST_APPEND(study->arena, study->walkers) =
            map_put(&study->walkers_by_name, digest_text(0, name),
                    arena_allocate(study->arena, 1, sizeof *walker));
        *walker = (struct walker){
            {arena_format(study->arena, "%s", name), .link = NO_LINK,
             .reads = arena_allocate(study->arena, fields, sizeof(double)),
             .writes = arena_allocate(study->arena, fields, sizeof(double))},
            .linked_visits = arena_allocate(study->arena, study->type->bytes / sizeof(void *) + 1,
                                            sizeof(double))};
    }
    return walker;
}

static void close_visit(const struct study *study, struct visit *visit) {
    for (size_t i = 0; visit->walker && i < study->type->fields.count; i++) {
        visit->walker->system.reads[i] += visit->uses[i] & 1 ? visit->weight : 0;
        visit->walker->system.writes[i] += visit->uses[i] & 2 ? visit->weight : 0;
    }
    *visit = (struct visit){.uses = memset(visit->uses, 0, study->type->fields.count)};
}

/* Notes how the walker has come from its latest item to this one. */
static void note_step(const struct study *study, const struct visit *next) {
    const struct visit *last = NULL;
    for (const struct visit *visit = study->visits; visit < study->visits + OPEN_VISITS; visit++) {
        if (visit != next && visit->walker == next->walker &&
            (!last || visit->last_use > last->last_use)) {
            last = visit;
        }
    }
    uint64_t reach = NEAR_ITEMS * study->type->bytes;
    if (last && next->item - last->item + reach <= 2 * reach) {
        next->walker->ordered_visits += next->weight;
    }
    for (size_t i = 0; last && i < last->pointer_count; i++) {
        if (last->pointers[i].value - (uint32_t)next->item < study->type->bytes) {
            next->walker->linked_visits[last->pointers[i].offset / sizeof(void *)] += next->weight;
            break;
        }
    }
}

static struct visit *visit_to(struct study *study, uint64_t item, const struct tally *tally) {
    struct visit *oldest = study->visits;
    for (struct visit *visit = study->visits; visit < study->visits + OPEN_VISITS; visit++) {
        if (visit->walker && visit->item == item) {
            return visit;
        }
        oldest = visit->last_use < oldest->last_use ? visit : oldest;
    }
    close_visit(study, oldest);
    const struct function_use *use = use_by(study, tally);
    *oldest = (struct visit){walker_for(study, tally), item, 0, use->in_profile / use->in_bursts,
                             oldest->uses};
    oldest->walker->system.visits += oldest->weight;
    note_step(study, oldest);
    return oldest;
}

static void note_access(struct study *study, const struct recorded_access *access,
                        const struct tally *tally) {
    struct visit *visit = visit_to(study, access->address - access->offset, tally);
    size_t first = field_at(study->type, access->offset);
    visit->last_use = ++study->clock;
    for (size_t i = first; i <= field_at(study->type, access->offset + access->bytes - 1U); i++) {
        visit->uses[i] |= tally->key.is_store ? 2 : 1;
    }
    const char *numbers = text_or(study->type->fields.items[first].numbers, "uint64_t");
    if (access->loaded && !tally->key.is_store && text_equal(numbers, "uint64_t")) {
        size_t place = visit->pointer_count < POINTERS_IN_A_VISIT
                           ? visit->pointer_count++
                           : study->clock % POINTERS_IN_A_VISIT;
        visit->pointers[place] = (struct loaded_pointer){access->loaded, access->offset};
    }
}

static struct modelled_system finish_system(const struct study *study,
                                            const struct walker *walker) {
    struct modelled_system system = walker->system;
    for (size_t i = 0; i < study->type->fields.count; i++) {
        system.reads[i] /= system.visits;
        system.writes[i] /= system.visits;
    }
    for (size_t word = 0; word < study->type->bytes / sizeof(void *); word++) {
        if (walker->linked_visits[word] > LEAST_LINKED_SHARE * system.visits) {
            system.link = field_at(study->type, word * sizeof(void *));
            system.link_word =
                word - study->type->fields.items[system.link].offset / sizeof(void *);
        }
    }
    system.is_in_order = 2 * walker->ordered_visits > system.visits;
    system.visits /= (double)size_max(study->attribution->tallies.counted_frames, 1);
    return system;
}

static int busiest_first(const void *left, const void *right) {
    const struct modelled_system *a = left, *b = right;
    return (a->visits < b->visits) - (a->visits > b->visits);
}

modelled_system_list model_systems(const struct attribution *attribution,
                                   const struct data_type *type, struct arena *arena) {
    const struct bursts *bursts = &attribution->bursts;
    struct study study = {attribution, type, arena};
    for (size_t i = 0; i < OPEN_VISITS; i++) {
        study.visits[i].uses = arena_allocate(arena, type->fields.count, 1);
    }
    FOR_EACH_RECORDED(access, bursts) {
        if (is_of_type(&study, kind_of(bursts, access))) {
            use_by(&study, bursts->tallies.items[access->tally])->in_bursts++;
        }
    }
    FOR_EACH(burst, *bursts) {
        FOR_EACH(access, *burst) {
            if (is_of_type(&study, kind_of(bursts, access)) && access->offset < type->bytes) {
                note_access(&study, access, bursts->tallies.items[access->tally]);
            }
        }
        for (size_t i = 0; i < OPEN_VISITS; i++) {
            close_visit(&study, &study.visits[i]);
        }
    }
    modelled_system_list systems = {0};
    FOR_EACH(walker, study.walkers) {
        if ((*walker)->system.visits > 0) {
            *LIST_APPEND(arena, systems) = finish_system(&study, *walker);
        }
    }
    LIST_SORT(systems, busiest_first);
    map_free(&study.functions);
    map_free(&study.walkers_by_name);
    return systems;
}
