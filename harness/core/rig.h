/* The machine as it is set up for one run. */
#ifndef HARNESS_RIG_H
#define HARNESS_RIG_H

#include "counters.h"
#include "host.h"
#include "preset.h"

/* As the user typed them; NULL where they did not. */
struct rig_choices {
    const char *preset, *cpu, *topology, *caches, *tlb, *isa, *frame_limit, *budget;
};

struct rig {
    struct rig_choices choices;
    const struct preset *preset;
    struct topology topology;
    struct cpu_identity identity;
    struct host host;
    uint32_t cpu_features; /* that variants may use */
    bool isa_chosen;
    bool default_sizes;
    double frame_limit; /* seconds; 0 leaves it to the preset */
    double budget;      /* for a frame, in seconds, or 0 */
    size_t memory;      /* bytes, for one duel */

    /* Known after rig_probe. */
    bool pins;
    struct counter_plan counters;
};

/* Leaves `seconds` alone if `text` is NULL. */
bool parse_budget(const char *text, double *seconds, struct failure *failure);

/* Call rig_free even if this fails. */
bool rig_set_up(struct rig *rig, const struct rig_choices *choices, struct failure *failure);
/* Finds out whether pinning and each counter work. */
void rig_probe(struct rig *rig);
void rig_free(struct rig *rig);

/* The longest that a frame may take, in seconds. */
double rig_frame_limit(const struct rig *rig, const struct trial *trial);
/* A step whose threads take this long between them has hung. */
double rig_hang_limit(const struct rig *rig, const struct trial *trial);

/* The size of the outermost cache, or 0. */
size_t rig_last_cache(const struct rig *rig);

#endif
