/* The archetype ECS with a change filter: formation skips a chunk of squads unless its positions or
 * its links have been written since the last time.
 *
 *   a chunk of 16 KiB: [a version for each column][entities ...][positions ...][links ...]
 *
 * That spares only the test of each squad in it. It is all or nothing for the 18 squads of a chunk,
 * so it stops paying once more than a few in a hundred squads change in a frame. */
#include "army.h"

static void form(void *state, const struct cd_squads_frame *frame, struct cd_formation_work *work) {
    struct army *army = state;
    float spacing = cd_spacing(&frame->settings);
    army_march(army, frame);
    for (struct ecs_query q = ecs_query(&army->ecs, SQUAD_COMPONENTS, 0); ecs_next_chunk(&q);) {
        bool changed = army_chunk_has_changed(army, q.chunk);
        work->chunks_changed += changed;
        if (changed || spacing != army->spacing) {
            army_form_chunk(army, q.chunk, spacing, work);
        }
    }
    army_end_formation(army, spacing);
}

static const struct cd_squads_operations operations = {
    .create = army_create,
    .recruit = army_recruit,
    .form = form,
    .walk = army_walk,
    .end_frame = army_end_frame,
    .visit = army_visit,
    .destroy = army_destroy,
    .has_chunks = true,
};

CD_VARIANT(squads, archetype_filtered, operations, .kind = CD_TEXTBOOK,
           .summary = "the archetype ECS, skipping chunks whose versions have not changed",
           .loses = "It gains nothing once over a few percent of the squads change, since one "
                    "changed squad marks a whole chunk of 18",
           .phrase = "an ECS that skips chunks");
