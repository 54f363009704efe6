/* The transcripts of the variants that were played to verify a duel, and which of them is right. */
#ifndef HARNESS_VERIFY_VARIANT_RUNS_H
#define HARNESS_VERIFY_VARIANT_RUNS_H

#include "verify/skip_list.h"
#include "verify/transcript.h"

struct variant_run {
    const struct cd_variant *variant;
    bool answers; /* a user's case need not */
    struct transcript transcript;
};

struct variant_runs {
    struct duel *duel;
    struct skip_list *skip_list;
    LIST_OF(struct variant_run) played; /* with room for all, so that none moves */
    const struct reason *aborted;
    struct arena arena;
};

void variant_runs_open(struct variant_runs *runs, struct duel *duel, struct skip_list *skip_list);
void variant_runs_close(struct variant_runs *runs);

/* These play a variant unless it has been played already, or was too slow at a smaller size. */
void run_variants(struct variant_runs *runs, const struct variant_list *wanted);
const struct variant_run *run_variant(struct variant_runs *runs, const struct cd_variant *variant);

/* The run that entries have to equal, or NULL. It may play further variants. */
const struct variant_run *find_expected(struct variant_runs *runs);

bool run_completed(const struct variant_run *run);
bool runs_agree(const struct variant_run *a, const struct variant_run *b);
bool gives_answers(const struct workload *workload, const struct cd_variant *variant);

/* Whether a variant that was not entered may be played to check those that were. */
bool can_stand_in(const struct duel *duel, const struct cd_variant *variant);

#endif
