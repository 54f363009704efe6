/* The question that a race of the user's own code asks, its answer, and the summary's notes. */
#ifndef HARNESS_RACE_WORDS_USER_NOTES_H
#define HARNESS_RACE_WORDS_USER_NOTES_H

#include "results/results.h"

struct user_notes {
    const char *question;
    text_list answer; /* which opens the report, and may repeat some of the notes */
    text_list notes;
};

/* For the summary's duel, in which code of the user's races. */
struct user_notes notes_on_users_code(const struct results *results, const struct duel_result *duel,
                                      struct arena *arena);

#endif
