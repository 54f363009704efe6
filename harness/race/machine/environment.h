/* The machine as it is set up for one run, and as results describe it with the build. */
#ifndef HARNESS_RACE_MACHINE_ENVIRONMENT_H
#define HARNESS_RACE_MACHINE_ENVIRONMENT_H

#include "base/os/counters.h"
#include "base/os/host.h"
#include "base/os/topology.h"
#include "results/origin.h"

/* As the user typed them; NULL where they did not. */
struct machine_choices {
    const char *cpu, *topology, *caches, *tlb, *isa;
};

struct environment {
    struct machine_choices choices;
    struct topology topology;
    struct cpu_identity identity;
    struct host host;
    uint32_t cpu_features; /* that variants may use */
    size_t memory;         /* bytes that the harness may take */

    /* Known after environment_try_out. */
    bool pins;
    struct counter_plan counters;
};

/* Call environment_free even if this fails. */
bool environment_set_up(struct environment *environment, const struct machine_choices *choices,
                        struct failure *failure);
/* Finds out whether pinning and each counter work. */
void environment_try_out(struct environment *environment);
void environment_free(struct environment *environment);

/* The environment must have been tried out. */
struct machine_summary describe_machine(const struct environment *environment, struct arena *arena);
/* NULL if the program's file cannot be read. */
const char *digest_this_build(struct arena *arena);
struct build_summary describe_build(const struct environment *environment, struct arena *arena);

/* How cache=cold empties the caches: an instruction, or "buffer sweep". */
const char *eviction_method(void);

#endif
