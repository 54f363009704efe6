/* What the summary says of the user's own code, below its rows. */
#ifndef HARNESS_OUTPUT_USER_NOTES_H
#define HARNESS_OUTPUT_USER_NOTES_H

#include "results/results.h"

struct user_notes {
    const char *question;
    text_list notes;
};

/* For the summary's duel: of the user's variants in a built-in pattern, or of a duel of theirs. */
struct user_notes notes_on_variants(const struct results *results, const struct duel_result *duel,
                                    struct arena *arena);
struct user_notes notes_on_cases(const struct results *results, const struct duel_result *duel,
                                 struct arena *arena);

#endif
