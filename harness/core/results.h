/* Results files: starting, reading, continuing and saving one. */
#ifndef HARNESS_RESULTS_H
#define HARNESS_RESULTS_H

#include "json_values.h"
#include "plan.h"

#define RESULTS_FORMAT "cacheduel-results"
enum { RESULTS_VERSION = 1 };

/* With no duels yet. `arguments` are the selectors, which --resume reads back. */
json_t *results_start(const struct rig *rig, const struct plan *plan, const char *command,
                      const struct names *arguments);

/* NULL unless it is a results file of a version that this program reads. */
json_t *results_load(const char *path, struct failure *failure);

/* A field in which their machines differ, or NULL. */
const char *machine_difference(const json_t *a, const json_t *b);

/* Whether both are of one machine and build; if not, how `old` differs. */
bool results_share_origin(const json_t *old, const json_t *fresh, struct failure *failure);

/* Whether `old` is a part of the run that `fresh` starts: same machine, build and duels. */
bool results_can_continue(const json_t *old, const json_t *fresh, struct failure *failure);

bool results_save(const json_t *results, const char *path, struct failure *failure);

/* The label, or for want of one the variant. */
const char *entry_label(const json_t *entry);

/* These take NULL too. */
json_t *entry_labelled(const json_t *duel, const char *label);
/* Empty for a built-in variant. */
const char *code_digest_of(const json_t *entry);
bool entry_is_ok(const json_t *entry);
bool entry_was_timed(const json_t *entry);
bool entry_was_analyzed(const json_t *entry);
bool duel_was_timed(const json_t *duel);
bool duel_was_analyzed(const json_t *duel);

#endif
