/* What a run shows of each pattern: the duel that stands for it, and the entries that matter there.
 */
#ifndef HARNESS_RACE_JUDGE_LESSON_H
#define HARNESS_RACE_JUDGE_LESSON_H

#include "results/results.h"

enum lesson_role {
    ROLE_PLAIN,
    ROLE_CURE,
    ROLE_OTHER, /* the baseline where the plain way did not race, the winner or the runner-up */
    ROLE_LIBRARY,
    ROLE_BEST,
    ROLE_YOURS,
};

struct featured_entry {
    const struct entry_result *entry;
    enum lesson_role role;
};

struct lesson {
    const struct duel_result *duel;
    /* All were timed. Speed-ups are over the first. */
    LIST_OF(struct featured_entry) entries;
    /* Both are NULL unless the fastest textbook variant keeps up with the fastest tuned one. */
    const struct entry_result *as_fast_untuned, *tuned_in_vain;
};

typedef LIST_OF(struct lesson) lesson_list;

/* One for each pattern in which something was timed, in the order of the duels; but those in
 * which the user's own variants race come first. */
lesson_list find_lessons(const struct results *results, struct arena *arena);

/* NULL if it has none. */
const struct entry_result *entry_in_role(const struct lesson *lesson, enum lesson_role role);

bool is_users(const struct entry_result *entry);
/* Whether or not it was timed. */
bool races_a_users_entry(const struct duel_result *duel);

#endif
