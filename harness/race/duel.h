/* A duel under way: one trial and its entries. Verifying, measuring and analysing each add to its
 * result, which then moves into the results of the run. */
#ifndef HARNESS_RACE_DUEL_H
#define HARNESS_RACE_DUEL_H

#include "base/arena.h"
#include "patterns/trial.h"
#include "race/catalog/catalog.h"
#include "race/warning.h"
#include "race/worker/instance.h"
#include "results/results.h"

/* --- What results say of a trial and of a variant before anything is played. */

struct setting_value describe_value(const struct parameter *parameter, double value);

/* Gives the duels of an older file what the catalog says of their patterns and variants. */
void complete_descriptions(struct results *results);

/* --- What is doubtful about a trial's recording. */

/* Adds the words of those warnings that the list lacks. A trial without a recording has none. */
void add_recording_warnings(text_list *warnings, const struct trial *trial, struct arena *arena);

struct entry {
    const struct cd_variant *variant;
    struct entry_result *result; /* in the duel's */
    struct resource_usage usage; /* once it is verified */
    struct word nan_answer;      /* one that never holds a number, or empty */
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
    size_t run_in_frames;    /* that lead its cases to their steady state */
    bool answers_vary;       /* from one verified frame to another */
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
