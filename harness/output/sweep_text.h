/* A sweep in words: who wins where, and where the lead changes hands. */
#ifndef HARNESS_OUTPUT_SWEEP_TEXT_H
#define HARNESS_OUTPUT_SWEEP_TEXT_H

#include "output/sentence.h"
#include "results/results.h"

struct sweep_text {
    struct sentence title;
    text_list sentences; /* about the lead, then about the baseline */
};

struct sweep_text describe_sweep(const struct sweep *sweep, const struct results *results,
                                 struct arena *arena);

/* Who wins where, and where that changes. */
text_list describe_lead(const struct sweep *sweep, struct arena *arena);

/* Its sentences about the lead and, along sizes, the margin at the largest. */
text_list sweep_verdict(const struct sweep *sweep, const struct results *results,
                        struct arena *arena);

/* "pool, frame, TOPIC, at heap=aged" */
struct sentence series_title(const struct series_summary *series, const char *topic);

bool sweep_has_duel(const struct sweep *sweep, const struct results *results,
                    const struct duel_result *duel);

#endif
