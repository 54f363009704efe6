/* The game on the archetype ECS: its components, and the systems that the three archetype variants
 * share. They differ in forming and walking only. */
#ifndef CACHEDUEL_SQUADS_ARMY_H
#define CACHEDUEL_SQUADS_ARMY_H

#include "ecs_commands.h"
#include "roster.h"
#include "squads.h"

enum component {
    ID = ECS_PREFAB + 1, /* uint32_t */
    POSITION,            /* cd_vector */
    SOLDIER,             /* a tag */
    DESTINATION,         /* cd_vector */
    IN_SQUAD,            /* the squad's ecs_entity */
    SHAPE,               /* struct shape */
    LINKS,               /* a buffer of the soldiers' ecs_entity */
    REQUIRES_SOLDIERS,   /* a tag */
    FORMED, /* cd_vector: where a squad was last formed, for a variant that keeps track */
    COMPONENT_COUNT
};

struct shape {
    uint32_t files, ranks;
};

enum {
    INLINE_LINKS = 100,
    LINKS_BYTES = ECS_BUFFER_SIZE(sizeof(struct ecs_entity), INLINE_LINKS),
    SQUAD_COMPONENTS =
        ECS_BIT(ID) | ECS_BIT(POSITION) | ECS_BIT(SHAPE) | ECS_BIT(LINKS) | ECS_BIT(FORMED),
    WALKER_COMPONENTS = ECS_BIT(POSITION) | ECS_BIT(DESTINATION),
};

struct army {
    struct ecs ecs;
    struct ecs_commands commands;
    struct ecs_entity soldier_prefab;
    struct roster recruits, queue, dying, disbanding; /* of entity indices */
    uint32_t last_soldier, last_squad;
    unsigned threads;
    /* At the last formation. */
    uint32_t formed_version;
    float spacing;
};

void *army_create(const struct cd_allocator *allocator, const struct cd_squads_setup *setup);
bool army_recruit(void *state, const struct cd_squads_frame *frame);
void army_walk(void *state, const struct cd_squads_frame *frame);
bool army_end_frame(void *state, const struct cd_squads_frame *frame);
void army_visit(const void *state, const struct cd_squads_visitor *visitor);
void army_destroy(void *state);

/* army_recruit without its search for the dying, for a variant that has filled that roster. */
bool army_recruit_with_dying(struct army *army, const struct cd_squads_frame *frame);

/* Lists the entities with a component whose id the lottery picks. Inline, so that it is vectorised
 * for the instruction set of the file that uses it. */
static inline bool army_list_picked(const struct ecs *ecs, enum component kind,
                                    struct cd_lottery lottery, struct roster *roster) {
    roster->count = 0;
    for (struct ecs_query q = ecs_query(ecs, ECS_BIT(kind), 0); ecs_next_chunk(&q);) {
        const uint32_t *ids = ecs_read_column(q.chunk, ID);
        for (size_t row = 0;
             (row = cd_next_picked(lottery, ids, row, q.chunk->count)) < q.chunk->count; row++) {
            if (!roster_add(
                    roster, ecs->allocator,
                    (struct roster_entry){ids[row], .index = ecs_entities(q.chunk)[row].index})) {
                return false;
            }
        }
    }
    return true;
}

static inline const struct ecs_buffer *army_links_at(const struct ecs_chunk *chunk, size_t row) {
    return (const void *)((const char *)ecs_read_column(chunk, LINKS) + row * LINKS_BYTES);
}

/* Moves a chunk's marching squads. Returns whether any of its squads has moved, or had its links
 * changed, since the last formation: either alone is reason enough. */
bool army_march(const struct army *army, struct ecs_chunk *chunk,
                const struct cd_squads_frame *frame);
/* Gives the soldiers of every squad in a chunk their destinations. */
void army_form_chunk(const struct army *army, const struct ecs_chunk *chunk, float spacing,
                     struct cd_formation_work *work);
void army_end_formation(struct army *army, float spacing);

#endif
