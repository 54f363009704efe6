/* The parameters of a trial: the workload's own, then those that every pattern has. */
#ifndef HARNESS_PATTERNS_TRIAL_H
#define HARNESS_PATTERNS_TRIAL_H

#include "patterns/workload.h"

enum heap_mode {
    HEAP_FRESH,    /* address order is allocation order */
    HEAP_AGED,     /* short runs, in random order, in the holes between unrelated blocks */
    HEAP_SHUFFLED, /* packed, each block at a random place */
    HEAP_SYSTEM,   /* where the program's own malloc puts them, after long use */
};

/* Stands in for the scenario when a recording supplies the input. */
extern const struct scenario recording_scenario;

size_t parameter_count(const struct workload *workload);
const struct parameter *parameter_at(const struct workload *workload, size_t index);
/* parameter_count if there is none. */
size_t parameter_index(const struct workload *workload, const char *name);

bool parameter_parse(const struct parameter *parameter, const char *text, double *value,
                     struct failure *failure);

bool takes_size(const struct workload *workload, size_t n);
/* Of those that it takes. */
size_t nearest_size(const struct workload *workload, size_t n);

/* With every parameter at its default. */
struct trial trial_make(const struct workload *workload, const struct scenario *scenario,
                        uint64_t seed, const struct recording *recording);

/* Sets `n`, or a parameter that the workload has. */
void trial_set(struct trial *trial, const char *name, double value);

bool trial_uses(const struct trial *trial, size_t parameter);
enum heap_mode trial_heap(const struct trial *trial);
bool trial_is_cold(const struct trial *trial);
size_t trial_threads(const struct trial *trial);
/* One thread's CPU time would miss the others' work. */
static inline bool trial_by_wall_clock(const struct trial *trial) {
    return trial_threads(trial) > 1;
}
/* The pattern's nominal bytes, with what the parameters add. */
size_t trial_item_bytes(const struct trial *trial);
/* Its number of items. A user's n may count something larger, and then this goes by the memory. */
size_t trial_scale(const struct trial *trial);
/* What the input and so many runs take, beside the variants' own state. */
size_t trial_harness_bytes(const struct trial *trial, size_t runs);
/* A sample is a multiple of this many frames. */
size_t trial_cycle(const struct trial *trial);
double trial_items_per_frame(const struct trial *trial);

/* Of everything but the size. */
uint64_t trial_family(const struct trial *trial);
uint64_t trial_digest(const struct trial *trial);

/* Appends the arguments that select this trial, each after a space. `trace` is the path to give
 * for its recording, if it has one. */
void trial_append_selectors(const struct trial *trial, const char *trace, char *text, size_t size);

#endif
