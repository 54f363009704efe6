/* Why one entry beats another, in words, with the source lines to blame. */
#ifndef HARNESS_RACE_WORDS_CAUSE_TEXT_H
#define HARNESS_RACE_WORDS_CAUSE_TEXT_H

#include "present/sentence.h"
#include "race/explain/cause.h"

/* --- The source lines in which the slower of two entries has the misses that are its cause. */

struct blamed_line {
    const char *place; /* "pointer.c:81" */
    const char *text;  /* or NULL */
    const char *share; /* "62% of pointer's L3 misses" */
};

typedef LIST_OF(struct blamed_line) blamed_line_list;

struct cause_text {
    const char *slower, *faster; /* labels */
    const char *sentence;
    blamed_line_list lines;
};

struct cause_text describe_cause(const struct duel_result *duel, const struct explanation *why,
                                 struct arena *arena);

/* What `subject`, which is one of the two, does differently: "6× fewer instructions". Empty if the
 * cause is not known. */
struct word cause_in_brief(const struct explanation *why, const struct entry_result *subject);

/* --- The gaps of one duel that are worth explaining, each reason said once. */

typedef LIST_OF(struct cause_text) cause_text_list;

/* Of an analysed duel, most important first: the user's variants against the fastest, the cure
 * against the plain way and the fastest, the runner-up, and the baseline against all others. */
cause_text_list describe_causes(const struct probe_result *probe, const struct duel_result *duel,
                                struct arena *arena);

#endif
