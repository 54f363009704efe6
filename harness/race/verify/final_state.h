/* Checks what entries have become after their timed frames, which are far more than were verified
 * before, and finds the frame in which one went wrong. */
#ifndef HARNESS_RACE_VERIFY_FINAL_STATE_H
#define HARNESS_RACE_VERIFY_FINAL_STATE_H

#include "race/duel.h"

struct final_state {
    struct entry *entry;
    size_t frames;
    uint64_t digest;
    bool used_threads;
};

/* The fastest of the duel's cross-checks that is another variant. Its `variant` may be NULL. */
struct cross_check cross_check_for(const struct duel *duel, const struct entry *entry);

/* Fails the entries whose cross-check has another state after as many frames. False if it was cut
 * short, with the cause. */
bool check_final_states(struct duel *duel, const struct final_state *states, size_t count,
                        struct failure *failure);

/* Drops an entry that stopped while it was timed. If playing it alone, frame by frame, ends in the
 * same way, the reason has the exact frame and a command that repeats it at once. */
void drop_stopped_entry(struct duel *duel, struct entry *entry, const struct reason *reason);

#endif
