/* Each squad owns its soldiers, so there are no links to follow.
 *
 *   squads: [state, first] ... -> a run in the columns of positions, destinations and ids
 *   free:   [soldier][soldier] ...
 *
 * Forming writes one run, walking is a single stream, and threads share the columns out. A new
 * squad takes over the run of a disbanded one. It loses generality: a soldier moves in memory when
 * a comrade dies, and one that is wanted by id takes two lookups and a search through its squad. */
#include "columns.h"
#include "directory.h"
#include "roster.h"

enum {
    IDS_AHEAD = 16,
    DEATHS_AHEAD = 4,
    BATCH = 64,
    LINES_FOR_A_THREAD = 2048 /* with fewer, waking it costs more than it saves */
};

/* In place of a squad, for a free soldier that is about to be removed. */
#define DEAD UINT32_MAX

struct soldier_list {
    struct cd_soldier *items;
    size_t count, capacity;
};

struct world {
    const struct cd_allocator *allocator;
    struct columns columns;
    struct roster unused_runs; /* with the length as the id, and the first place as the index */
    size_t owned_places;       /* in the runs of all squads */
    struct squad *squads;
    size_t squad_count, squad_capacity;
    struct directory squad_places;
    struct directory squad_of; /* by soldier */
    struct soldier_list free, still_free;
    struct roster recruits, waiting; /* the second is in the order of the ids */
    struct roster leavers;           /* the dying that are in a squad, with that squad */
    uint32_t last_soldier, last_squad;
    unsigned threads;
    float spacing; /* at the last formation */
    bool none_was_waiting;
    bool is_formed; /* no squad has gained or lost a soldier since the last formation */
};

static struct squad *squad_with(const struct world *world, uint32_t id) {
    return &world->squads[*directory_at(&world->squad_places, id)];
}

/* Returns the first of `more` new soldiers, or NULL if out of memory. */
static struct cd_soldier *extend(const struct world *world, struct soldier_list *list,
                                 size_t more) {
    struct cd_soldier *items = cd_reserve(world->allocator, list->items, &list->capacity,
                                          list->count + more, sizeof *items, CD_CACHE_LINE);
    if (!items) {
        return NULL;
    }
    list->items = items;
    list->count += more;
    return items + list->count - more;
}

static bool spawn_soldier(struct world *world, struct cd_soldier soldier) {
    if (soldier.squad == CD_NO_SQUAD) {
        struct cd_soldier *place = extend(world, &world->free, 1);
        if (!place) {
            return false;
        }
        *place = soldier;
    }
    world->last_soldier = soldier.id;
    return directory_add(&world->squad_of, world->allocator, soldier.id, soldier.squad);
}

/* Moves all squads into new columns, with no gaps between them and room for `more` places. */
static bool repack(struct world *world, size_t more) {
    size_t needed = world->owned_places + more;
    struct columns packed;
    if (!columns_start(&packed, world->allocator, needed + needed / 4)) {
        return false;
    }
    for (struct squad *squad = world->squads; packed.used < world->owned_places; squad++) {
        columns_copy(&packed, packed.used, &world->columns, squad->first,
                     squad->state.soldier_count);
        squad->first = (uint32_t)packed.used;
        packed.used += run_length(&squad->state);
    }
    columns_release(&world->columns, world->allocator);
    world->columns = packed;
    world->unused_runs.count = 0;
    return true;
}

static bool find_run(struct world *world, uint32_t length, uint32_t *first) {
    struct roster *unused = &world->unused_runs;
    for (size_t i = unused->count; i-- > 0;) {
        if (unused->entries[i].id == length) {
            *first = unused->entries[i].index;
            unused->entries[i] = unused->entries[--unused->count];
            return true;
        }
    }
    if (world->columns.used + length > world->columns.capacity && !repack(world, length)) {
        return false;
    }
    *first = (uint32_t)world->columns.used;
    world->columns.used += length;
    return true;
}

static bool spawn_squad(struct world *world, struct cd_squad state) {
    const struct cd_allocator *allocator = world->allocator;
    struct squad *squads = cd_reserve(allocator, world->squads, &world->squad_capacity,
                                      world->squad_count + 1, sizeof *squads, CD_CACHE_LINE);
    world->squads = squads ? squads : world->squads;
    struct squad squad = {.state = state};
    if (!squads || !find_run(world, run_length(&state), &squad.first)) {
        return false;
    }
    squad.state.soldier_count = 0;
    squads[world->squad_count] = squad;
    world->owned_places += run_length(&state);
    world->last_squad = state.id;
    return directory_add(&world->squad_places, allocator, state.id,
                         (uint32_t)world->squad_count++) &&
           (!state.waiting ||
            roster_add(&world->waiting, allocator, (struct roster_entry){.id = state.id}));
}

static void destroy(void *state);

static void *create(const struct cd_allocator *allocator, const struct cd_squads_setup *setup) {
    struct world *world = cd_allocate(allocator, 1, sizeof *world);
    if (!world) {
        return NULL;
    }
    *world = (struct world){.allocator = allocator, .threads = setup->threads};
    size_t places = 0;
    for (size_t i = 0; i < setup->squad_count; i++) {
        places += run_length(&setup->squads[i]);
    }
    bool complete = repack(world, places);
    for (size_t i = 0; complete && i < setup->soldier_count; i++) {
        complete = spawn_soldier(world, setup->soldiers[i]);
    }
    const uint32_t *link = setup->links;
    for (size_t i = 0; complete && i < setup->squad_count; i++) {
        complete = spawn_squad(world, setup->squads[i]);
        for (size_t k = 0; complete && k < setup->squads[i].soldier_count; k++) {
            squad_join(&world->columns, &world->squads[i], &setup->soldiers[*link++ - 1]);
        }
    }
    if (!complete) {
        destroy(world);
        return NULL;
    }
    return world;
}

/* Returns how many of the recruits the waiting squads took. */
static size_t fill_waiting_squads(struct world *world) {
    const struct roster recruits = world->recruits;
    struct roster *waiting = &world->waiting;
    size_t taken = 0;
    size_t filled = 0;
    for (; filled < waiting->count; filled++) {
        struct squad *squad = squad_with(world, waiting->entries[filled].id);
        uint32_t size = squad->state.files * squad->state.ranks;
        for (; squad->state.soldier_count < size && taken < recruits.count; taken++) {
            if (taken + IDS_AHEAD < recruits.count) {
                __builtin_prefetch(
                    directory_at(&world->squad_of, recruits.entries[taken + IDS_AHEAD].id), 1);
            }
            squad_join(&world->columns, squad, &world->free.items[recruits.entries[taken].index]);
            *directory_at(&world->squad_of, recruits.entries[taken].id) = squad->state.id;
        }
        if (squad->state.soldier_count < size) {
            break;
        }
        squad->state.waiting = 0;
    }
    waiting->count -= filled;
    memmove(waiting->entries, waiting->entries + filled, waiting->count * sizeof *waiting->entries);
    return taken;
}

static bool recruit(void *state, const struct cd_squads_frame *frame) {
    (void)frame;
    struct world *world = state;
    world->none_was_waiting = world->waiting.count == 0;
    if (world->none_was_waiting || world->free.count == 0) {
        return true;
    }
    const struct soldier_list free = world->free;
    world->recruits.count = world->still_free.count = 0;
    struct roster_entry *recruits = roster_extend(&world->recruits, world->allocator, free.count);
    if (!recruits) {
        return false;
    }
    for (uint32_t i = 0; i < free.count; i++) {
        recruits[i] = (struct roster_entry){free.items[i].id, .index = i};
    }
    roster_sort(&world->recruits);
    size_t taken = fill_waiting_squads(world);
    world->is_formed = false;
    struct cd_soldier *left = extend(world, &world->still_free, free.count - taken);
    if (!left) {
        return false;
    }
    for (size_t i = taken; i < free.count; i++) {
        *left++ = free.items[recruits[i].index];
    }
    world->free = world->still_free;
    world->still_free = free;
    return true;
}

/* Some lines of the columns, and the squads whose runs start in them. A thread has the same share
 * in every pass, so that those lines stay in its own cache. */
struct share {
    size_t first_line, end_line;
};

static bool is_in(struct share share, const struct squad *squad) {
    return squad->first / PER_LINE - share.first_line < share.end_line - share.first_line;
}

/* It may return a count. */
typedef size_t pass_function(const struct world *world, struct share share,
                             const struct cd_squads_frame *frame);

/* Even a team of one costs a microsecond, so OpenMP is entered only where it pays. */
static inline size_t run_pass(const struct world *world, pass_function *pass,
                              const struct cd_squads_frame *frame) {
    size_t threads = world->threads;
    size_t lines = world->columns.used / PER_LINE;
    if (threads < 2 || lines < LINES_FOR_A_THREAD * threads) {
        return pass(world, (struct share){0, lines}, frame);
    }
    size_t sum = 0;
#pragma omp parallel for num_threads((int)threads) schedule(static) reduction(+ : sum)
    for (size_t i = 0; i < threads; i++) {
        sum += pass(world, (struct share){lines * i / threads, lines * (i + 1) / threads}, frame);
    }
    return sum;
}

/* It finds a batch of changed squads before it forms any, so that their cache misses overlap. */
static size_t form_changed(const struct world *world, struct share share,
                           const struct cd_squads_frame *frame) {
    float spacing = cd_spacing(&frame->settings);
    size_t formed = 0;
    for (size_t next = 0; next < world->squad_count;) {
        struct squad *changed[BATCH];
        size_t count = 0;
        for (; next < world->squad_count && count < BATCH; next++) {
            struct squad *squad = changed[count] = &world->squads[next];
            count += is_in(share, squad) && squad->formed < squad->state.soldier_count;
        }
        for (size_t i = 0; i < count; i++) {
            squad_form(&world->columns, changed[i], changed[i + 2 < count ? i + 2 : i], spacing);
        }
        formed += count;
    }
    return formed;
}

static void form(void *state, const struct cd_squads_frame *frame, struct cd_formation_work *work) {
    struct world *world = state;
    float spacing = cd_spacing(&frame->settings);
    if (world->is_formed && spacing == world->spacing && frame->marching.count == 0) {
        return;
    }
    world->is_formed = true;
    for (size_t i = 0; spacing != world->spacing && i < world->squad_count; i++) {
        world->squads[i].formed = 0;
    }
    world->spacing = spacing;
    for (size_t i = 0; i < frame->marching.count; i++) {
        struct squad *squad = squad_with(world, frame->marching.ids[i]);
        cd_march(&squad->state.position, frame, squad->state.id);
        squad->formed = 0;
    }
    work->squads_formed = run_pass(world, form_changed, frame);
}

static size_t walk_lines(const struct world *world, struct share share,
                         const struct cd_squads_frame *frame) {
    columns_walk(&world->columns, share.first_line, share.end_line,
                 frame->settings.speed * frame->dt);
    return 0;
}

static void walk(void *state, const struct cd_squads_frame *frame) {
    const struct world *world = state;
    float stride = frame->settings.speed * frame->dt;
    run_pass(world, walk_lines, frame);
    for (size_t i = 0; i < world->free.count; i++) {
        cd_walk_all(&world->free.items[i].position, &world->free.items[i].destination, 1, stride);
    }
}

static size_t remove_leavers(const struct world *world, struct share share,
                             const struct cd_squads_frame *frame) {
    (void)frame;
    const struct roster_entry *leavers = world->leavers.entries;
    for (size_t i = 0; i < world->leavers.count; i++) {
        if (i + DEATHS_AHEAD < world->leavers.count &&
            is_in(share, leavers[i + DEATHS_AHEAD].object)) {
            squad_prefetch(&world->columns, leavers[i + DEATHS_AHEAD].object);
        }
        if (is_in(share, leavers[i].object)) {
            squad_leave(&world->columns, leavers[i].object, leavers[i].id);
        }
    }
    return 0;
}

static bool bury(struct world *world, const struct cd_squads_frame *frame) {
    const struct cd_id_list dying = frame->dying;
    if (dying.count == 0) {
        return true;
    }
    world->leavers.count = 0;
    world->is_formed = false;
    for (size_t i = 0; i < dying.count; i++) {
        if (i + IDS_AHEAD < dying.count) {
            __builtin_prefetch(directory_at(&world->squad_of, dying.ids[i + IDS_AHEAD]));
        }
        uint32_t *squad = directory_at(&world->squad_of, dying.ids[i]);
        if (*squad == CD_NO_SQUAD) {
            *squad = DEAD;
        } else if (!roster_add(
                       &world->leavers, world->allocator,
                       (struct roster_entry){dying.ids[i], .object = squad_with(world, *squad)})) {
            return false;
        }
    }
    run_pass(world, remove_leavers, frame);
    for (size_t i = world->leavers.count < dying.count ? world->free.count : 0; i-- > 0;) {
        if (*directory_at(&world->squad_of, world->free.items[i].id) == DEAD) {
            world->free.items[i] = world->free.items[--world->free.count];
        }
    }
    for (size_t i = 0; i < dying.count; i++) {
        directory_take(&world->squad_of, world->allocator, dying.ids[i]);
    }
    return true;
}

static bool disband(struct world *world, uint32_t id) {
    struct squad *squad = squad_with(world, id);
    struct cd_soldier *freed = extend(world, &world->free, squad->state.soldier_count);
    if (!freed) {
        return false;
    }
    for (size_t i = 0; i < squad->state.soldier_count; i++) {
        __builtin_prefetch(directory_at(&world->squad_of, world->columns.ids[squad->first + i]), 1);
    }
    for (size_t i = 0; i < squad->state.soldier_count; i++) {
        freed[i] = squad_member(&world->columns, squad, i);
        *directory_at(&world->squad_of, freed[i].id) = freed[i].squad = CD_NO_SQUAD;
    }
    if (squad->state.waiting) {
        roster_remove(&world->waiting, id);
    }
    struct roster_entry run = {run_length(&squad->state), .index = squad->first};
    world->owned_places -= run.id;
    *squad = world->squads[--world->squad_count];
    *directory_at(&world->squad_places, squad->state.id) = (uint32_t)(squad - world->squads);
    directory_take(&world->squad_places, world->allocator, id);
    /* Walking goes through unused runs too, so they must not get to be most of the columns. */
    return roster_add(&world->unused_runs, world->allocator, run) &&
           (2 * world->owned_places >= world->columns.used || repack(world, 0));
}

static bool end_frame(void *state, const struct cd_squads_frame *frame) {
    struct world *world = state;
    bool complete = bury(world, frame);
    for (size_t i = 0; complete && i < frame->disbanding.count; i++) {
        if (i + 1 < frame->disbanding.count) {
            squad_prefetch(&world->columns, squad_with(world, frame->disbanding.ids[i + 1]));
        }
        complete = disband(world, frame->disbanding.ids[i]);
    }
    for (size_t i = 0; complete && i < frame->new_soldiers; i++) {
        complete = spawn_soldier(world, (struct cd_soldier){world->last_soldier + 1, CD_NO_SQUAD,
                                                            frame->barracks, frame->barracks});
    }
    for (size_t i = 0; complete && i < frame->new_squads; i++) {
        complete = spawn_squad(world, cd_default_squad(frame, world->last_squad + 1));
    }
    return complete && (!world->none_was_waiting ||
                        spawn_squad(world, cd_random_squad(frame, world->last_squad + 1)));
}

static void visit(const void *state, const struct cd_squads_visitor *visitor) {
    const struct world *world = state;
    for (size_t i = 0; i < world->free.count; i++) {
        visitor->soldier(visitor->context, &world->free.items[i]);
    }
    for (size_t i = 0; i < world->squad_count; i++) {
        const struct squad *squad = &world->squads[i];
        visitor->squad(visitor->context, &squad->state);
        for (uint32_t place = 0; place < squad->state.soldier_count; place++) {
            struct cd_soldier soldier = squad_member(&world->columns, squad, place);
            visitor->soldier(visitor->context, &soldier);
            visitor->link(visitor->context, squad->state.id, place, soldier.id);
        }
    }
}

static void destroy(void *state) {
    struct world *world = state;
    const struct cd_allocator *allocator = world->allocator;
    columns_release(&world->columns, allocator);
    roster_release(&world->unused_runs, allocator);
    cd_release(allocator, world->squads, world->squad_capacity, sizeof *world->squads);
    cd_release(allocator, world->free.items, world->free.capacity, sizeof(struct cd_soldier));
    cd_release(allocator, world->still_free.items, world->still_free.capacity,
               sizeof(struct cd_soldier));
    directory_release(&world->squad_places, allocator);
    directory_release(&world->squad_of, allocator);
    roster_release(&world->recruits, allocator);
    roster_release(&world->waiting, allocator);
    roster_release(&world->leavers, allocator);
    cd_release(allocator, world, 1, sizeof *world);
}

static const struct cd_squads_operations operations = {
    .create = create,
    .recruit = recruit,
    .form = form,
    .walk = walk,
    .end_frame = end_frame,
    .visit = visit,
    .destroy = destroy,
    .uses_threads = true,
};

CD_VARIANT(squads, squad_owned, operations, .kind = CD_TUNED,
           .summary = "each squad owns a run of soldiers, in the order of its formation",
           .loses = "A few hundred soldiers; and generality, since a soldier moves in memory and "
                    "is slow to find by id",
           .phrase = "each squad owns its soldiers");
