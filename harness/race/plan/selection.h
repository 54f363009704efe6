/* The selectors of a command, checked against the catalog. */
#ifndef HARNESS_RACE_PLAN_SELECTION_H
#define HARNESS_RACE_PLAN_SELECTION_H

#include "base/names.h"
#include "patterns/trial.h"
#include "race/catalog/catalog.h"

/* As the user typed them, with lists split. */
struct selectors {
    struct names patterns, variants, scenarios, sizes;
    struct names settings; /* each is key=value[,value...] */
    const char *seed, *frames, *baseline, *crossover;
};

enum { SWEEP_LIMIT = 256 };

struct value_list {
    double values[SWEEP_LIMIT];
    size_t count;
};

struct selection {
    const struct selectors *selectors;
    const struct workload *workloads[PATTERN_LIMIT];
    size_t workload_count;
    struct value_list sizes;
    uint64_t seed;
    size_t frames; /* to verify in each trial, or 0 */
    const struct recording *recording;
};

/* Every name must be known to at least one selected pattern, and every value valid wherever it
 * applies. Only a selection that is not `timed` may have edge cases or a size of 0. */
bool selection_make(struct selection *selection, const struct selectors *selectors,
                    const struct recording *recording, bool timed, struct failure *failure);

bool value_list_add(struct value_list *list, double value, struct failure *failure);

/* Adds the values of a preset's sweep. */
bool parse_sweep(const struct workload *workload, const struct preset_sweep *sweep, bool thorough,
                 struct value_list *list, struct failure *failure);

/* Adds the values of one key=value[,value...] to those of its parameter, if the workload has it. */
bool parse_setting(const struct workload *workload, const char *setting,
                   struct value_list lists[PARAMETER_LIMIT], struct failure *failure);

#endif
