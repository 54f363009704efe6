/* Plays the traced build of each entry through a model of the caches. */
#ifndef HARNESS_ANALYSIS_H
#define HARNESS_ANALYSIS_H

#include "duel.h"
#include "source_lines.h"
#include "tracer.h"

struct analyst {
    const struct rig *rig;
    struct geometry geometry;
    struct module module;
    struct tap *tap;
    struct source_lines *lines; /* or NULL, for the reason that follows */
    struct failure no_lines;
};

/* Loads the traced variants. Set the first two fields before, and call analyst_free either way. */
bool analyst_start(struct analyst *analyst, struct failure *failure);
void analyst_free(struct analyst *analyst);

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
