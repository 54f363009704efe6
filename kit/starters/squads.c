/* starter, a variant of `squads`. The header says what each operation has to do.
 *
 *     cacheduel check --add starter.c    does it give the right answers?
 *     cacheduel run --add starter.c      how fast is it?
 *
 * Memory that comes from the allocator is counted, placed as `heap` says, and checked for leaks. */
#include <cacheduel/squads.h>

/* Your entities go here. */
struct squad {
    struct cd_squad state;
    uint32_t *links; /* soldiers' ids, with room for files times ranks */
};

struct world {
    const struct cd_allocator *allocator;
    struct cd_soldier *soldiers; /* by id, as the squads are */
    struct squad *squads;
    size_t soldier_count, soldier_room, squad_count, squad_room;
    uint32_t last_soldier, last_squad;
    bool none_was_waiting;
};

static size_t size_of(const struct squad *squad) {
    return (size_t)squad->state.files * squad->state.ranks;
}

static struct cd_soldier *soldier_with(const struct world *world, uint32_t id) {
    struct cd_soldier *first = world->soldiers;
    for (size_t count = world->soldier_count; count > 1; count -= count / 2) {
        first += first[count / 2].id <= id ? count / 2 : 0;
    }
    return first;
}

static bool add_soldier(struct world *world, struct cd_soldier soldier) {
    struct cd_soldier *all = cd_reserve(world->allocator, world->soldiers, &world->soldier_room,
                                        world->soldier_count + 1, sizeof *all, 16);
    if (all) {
        world->soldiers = all;
        all[world->soldier_count++] = soldier;
        world->last_soldier = soldier.id;
    }
    return all != NULL;
}

static bool add_squad(struct world *world, struct cd_squad state, const uint32_t *links) {
    struct squad *all = cd_reserve(world->allocator, world->squads, &world->squad_room,
                                   world->squad_count + 1, sizeof *all, 16);
    world->squads = all ? all : world->squads;
    struct squad squad = {state, NULL};
    squad.links = all ? cd_allocate(world->allocator, size_of(&squad), sizeof *links) : NULL;
    if (!squad.links) {
        return false;
    }
    for (size_t i = 0; links && i < state.soldier_count; i++) {
        squad.links[i] = links[i];
    }
    all[world->squad_count++] = squad;
    world->last_squad = state.id;
    return true;
}

static void destroy(void *state) {
    struct world *world = state;
    for (size_t i = 0; i < world->squad_count; i++) {
        cd_release(world->allocator, world->squads[i].links, size_of(&world->squads[i]),
                   sizeof(uint32_t));
    }
    cd_release(world->allocator, world->soldiers, world->soldier_room, sizeof *world->soldiers);
    cd_release(world->allocator, world->squads, world->squad_room, sizeof *world->squads);
    cd_release(world->allocator, world, 1, sizeof *world);
}

static void *create(const struct cd_allocator *allocator, const struct cd_squads_setup *setup) {
    struct world *world = cd_allocate(allocator, 1, sizeof *world);
    if (!world) {
        return NULL;
    }
    *world = (struct world){.allocator = allocator};
    bool complete = true;
    for (size_t i = 0; complete && i < setup->soldier_count; i++) {
        complete = add_soldier(world, setup->soldiers[i]);
    }
    const uint32_t *links = setup->links;
    for (size_t i = 0; complete && i < setup->squad_count;
         links += setup->squads[i++].soldier_count) {
        complete = add_squad(world, setup->squads[i], links);
    }
    if (!complete) {
        destroy(world);
        return NULL;
    }
    return world;
}

static bool recruit(void *state, const struct cd_squads_frame *frame) {
    (void)frame;
    struct world *world = state;
    size_t next = 0;
    world->none_was_waiting = true;
    for (size_t i = 0; i < world->squad_count; i++) {
        struct squad *squad = &world->squads[i];
        if (squad->state.waiting) {
            world->none_was_waiting = false;
            for (; squad->state.soldier_count < size_of(squad) && next < world->soldier_count;
                 next++) {
                if (world->soldiers[next].squad == CD_NO_SQUAD) {
                    world->soldiers[next].squad = squad->state.id;
                    squad->links[squad->state.soldier_count++] = world->soldiers[next].id;
                }
            }
            squad->state.waiting = squad->state.soldier_count < size_of(squad);
        }
    }
    return true;
}

/* It forms every squad, though few have changed. */
static void form(void *state, const struct cd_squads_frame *frame, struct cd_formation_work *work) {
    struct world *world = state;
    for (size_t i = 0; i < world->squad_count; i++) {
        struct cd_squad *squad = &world->squads[i].state;
        if (cd_picks(frame->marches, squad->id)) {
            cd_march(&squad->position, frame, squad->id);
        }
        for (uint32_t k = 0; k < squad->soldier_count; k++) {
            soldier_with(world, world->squads[i].links[k])->destination =
                cd_formation_spot(squad->position, cd_spacing(&frame->settings), squad->files, k);
        }
    }
    work->squads_formed = world->squad_count;
}

static void walk(void *state, const struct cd_squads_frame *frame) {
    struct world *world = state;
    for (size_t i = 0; i < world->soldier_count; i++) {
        cd_walk_all(&world->soldiers[i].position, &world->soldiers[i].destination, 1,
                    frame->settings.speed * frame->dt);
    }
}

static void remove_the_fallen(struct world *world, const struct cd_squads_frame *frame) {
    size_t kept = 0;
    for (size_t i = 0; i < world->soldier_count; i++) {
        struct cd_soldier soldier = world->soldiers[i];
        soldier.squad = cd_picks(frame->disbandments, soldier.squad) ? CD_NO_SQUAD : soldier.squad;
        world->soldiers[kept] = soldier;
        kept += !cd_picks(frame->deaths, soldier.id);
    }
    world->soldier_count = kept;
    kept = 0;
    for (size_t i = 0; i < world->squad_count; i++) {
        struct squad squad = world->squads[i];
        squad.state.soldier_count = 0;
        for (uint32_t k = 0; k < world->squads[i].state.soldier_count; k++) {
            if (!cd_picks(frame->deaths, squad.links[k])) {
                squad.links[squad.state.soldier_count++] = squad.links[k];
            }
        }
        if (cd_picks(frame->disbandments, squad.state.id)) {
            cd_release(world->allocator, squad.links, size_of(&squad), sizeof *squad.links);
        } else {
            world->squads[kept++] = squad;
        }
    }
    world->squad_count = kept;
}

static bool end_frame(void *state, const struct cd_squads_frame *frame) {
    struct world *world = state;
    remove_the_fallen(world, frame);
    bool complete = true;
    for (size_t i = 0; complete && i < frame->new_soldiers; i++) {
        complete = add_soldier(world, (struct cd_soldier){world->last_soldier + 1, CD_NO_SQUAD,
                                                          frame->barracks, frame->barracks});
    }
    for (size_t i = 0; complete && i < frame->new_squads; i++) {
        complete = add_squad(world, cd_default_squad(frame, world->last_squad + 1), NULL);
    }
    return complete && (!world->none_was_waiting ||
                        add_squad(world, cd_random_squad(frame, world->last_squad + 1), NULL));
}

/* Not timed. */
static void visit(const void *state, const struct cd_squads_visitor *visitor) {
    const struct world *world = state;
    for (size_t i = 0; i < world->soldier_count; i++) {
        visitor->soldier(visitor->context, &world->soldiers[i]);
    }
    for (size_t i = 0; i < world->squad_count; i++) {
        const struct squad *squad = &world->squads[i];
        visitor->squad(visitor->context, &squad->state);
        for (uint32_t k = 0; k < squad->state.soldier_count; k++) {
            visitor->link(visitor->context, squad->state.id, k, squad->links[k]);
        }
    }
}

static const struct cd_squads_operations operations = {
    .create = create,
    .recruit = recruit,
    .form = form,
    .walk = walk,
    .end_frame = end_frame,
    .visit = visit,
    .destroy = destroy,
};

CD_VARIANT(squads, starter, operations, .kind = CD_USER,
           .summary = "soldiers and squads in an array each, by id");
