/* Whether an entry's time changed between two runs of one duel. Unlike paired rounds, separate runs
 * meet the machine in different states, so its drift is estimated and taken out. */
#ifndef HARNESS_CHANGE_H
#define HARNESS_CHANGE_H

#include "json_values.h"

/* Logarithms of new over old. */
struct drift {
    double low, high; /* what the yardsticks allow */
    double widest;    /* the largest change of one, either way */
    double typical;   /* of the duel's entries, within that; NAN if they are too few */
};

struct change {
    double measured;  /* new time over old */
    double corrected; /* less the machine's drift */
    bool beyond_noise;
};

/* `same_machine` false leaves the drift in, since it is then what the user asks about. */
struct drift drift_between(const json_t *old_duel, const json_t *new_duel, bool same_machine);

/* Of two timed entries. `comparisons` is how many are made in all. */
struct change change_between(const json_t *old_duel, const json_t *old_entry,
                             const json_t *new_duel, const json_t *new_entry, struct drift drift,
                             size_t comparisons);

#endif
