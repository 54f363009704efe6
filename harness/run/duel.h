/* A duel under way: one trial and its entries. Verifying, measuring and analysing each add to its
 * result, which then moves into the results of the run. */
#ifndef HARNESS_RUN_DUEL_H
#define HARNESS_RUN_DUEL_H

#include "results/warning.h"
#include "run/instance.h"

struct entry {
    const struct cd_variant *variant;
    struct entry_result *result; /* in the duel's */
    struct resource_usage usage; /* once it is verified */
    bool rounding_grew;          /* past the tolerance, so that later frames cannot be checked */
};

/* A variant that agreed in verification, and can check the state of others after their timed
 * frames. */
struct cross_check {
    const struct cd_variant *variant; /* or NULL */
    double frame_seconds;
};

struct duel {
    const struct plan *plan;
    struct trial trial;
    struct run_request request;
    size_t frames_to_verify; /* 0 leaves it to the size */
    LIST_OF(struct entry) entries;
    struct cross_check cross_checks[2]; /* the fastest first */
    struct duel_result result;
    struct arena arena; /* holds the entries, and all that the result points to */
};

/* Entries that cannot play here are skipped already. */
struct duel *duel_create(const struct plan *plan, const struct trial *trial,
                         const struct variant_list *variants);
void duel_free(struct duel *duel);

/* Completes the result, once `command` has done its work on the duel. */
void duel_finish(struct duel *duel, const char *command);

/* Skips or fails the entry, as the reason has it, and discards its figures. A failure gets the
 * command that repeats it, which is `command` unless that is NULL. */
void entry_drop(struct duel *duel, struct entry *entry, const struct reason *reason,
                const char *command);

void duel_warn(struct duel *duel, const struct warning *warning);

static inline size_t entries_left(const struct duel *duel) {
    return count_entries(&duel->result, STATUS_OK);
}

#endif
