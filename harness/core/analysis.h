/* Plays the traced build of each entry through a model of the caches. */
#ifndef HARNESS_ANALYSIS_H
#define HARNESS_ANALYSIS_H

#include "duel.h"
#include "traced_code.h"
#include "tracer.h"

struct analyst {
    const struct rig *rig;
    struct geometry geometry;
    struct traced_code code;
};

struct analysis {
    struct outcome outcome; /* the findings are valid if this is ok */
    struct findings findings;
};

struct study {
    struct duel *duel;
    struct analysis *analyses; /* one for each entry; those that are not ok are left out */
};

/* Fills in the analyses. False if it was cut short, with the cause. Call analyses_free either way.
 */
bool analyze_duels(const struct analyst *analyst, struct study *studies, size_t count,
                   struct failure *failure);
void analyses_free(const struct study *study);

#endif
