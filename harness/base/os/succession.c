#include "base/os/succession.h"

#include "base/os/clock.h"

/* How long a process that is left in the background has to turn out to be a traced one. */
#define BACKGROUND_SECONDS 2.0

/* For a followed process that has gone. A copy of it takes over at once, and another program only
 * if that stays in the background. Returns whether a traced process is running. A child has its
 * lock before its parent's is released, and has a higher number, so none slips through. */
static bool choose_successor(struct profiled_program *program, bool takes_any) {
    struct process_roster *roster = program->roster;
    uint32_t ancestor = first_ancestor(roster, followed_process(roster));
    bool has_any = false;
    for (uint32_t i = 0; i < enrolled_count(roster); i++) {
        if (process_is_running(program, i)) {
            has_any = true;
            if (takes_any || first_ancestor(roster, i) == ancestor) {
                set_followed(roster, i);
                break;
            }
        }
    }
    return has_any;
}

struct succession look_for_successor(struct profiled_program *program, uint32_t followed,
                                     bool is_alive) {
    if (is_alive || program->child) {
        program->last_sign_of_life = wall_seconds();
    }
    bool is_late = wall_seconds() - program->last_sign_of_life > BACKGROUND_SECONDS;
    bool is_settled = followed & HAS_FRAMES || program->was_forced_to_end;
    if (!is_alive && !is_settled) {
        is_alive = choose_successor(program, is_late);
    }
    return (struct succession){is_alive, is_late, is_settled};
}
