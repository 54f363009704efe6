/* cacheduel probe: this machine's latency and bandwidth by working-set size. */
#include "race/machine/probe.h"

#include "cli/checkpoint.h"
#include "race/explain/cause.h"
#include "race/words/pages.h"

#define PROBE_SELECTORS (ONLY(OPTION_CPU) | ONLY(OPTION_ISA) | ONLY(OPTION_CACHES))

static enum exit_status probe_and_save(struct checkpoint *checkpoint, const struct options *options,
                                       const struct environment *environment,
                                       struct failure *failure) {
    struct results *results = &checkpoint->results;
    fputs("Measuring latency and bandwidth\n", stderr);
    results->probe =
        start_timing(failure) ? probe_machine(environment, &results->arena, failure) : NULL;
    if (!results->probe) {
        return status_when_aborted();
    }
    results->complete |= !checkpoint->adding;
    add_limits(results);
    bool saved = checkpoint_save(checkpoint, failure);
    print_probe(results->probe);
    return saved ? checkpoint_conclude(checkpoint, options, 0, failure) : EXIT_FAULT;
}

static bool open_this_machine(struct session *session, const struct options *options,
                              struct failure *failure) {
    if (!session_open_machine(session, options, failure)) {
        return false;
    }
    if (!session->earlier) {
        measure_effective_cache(&session->environment);
    }
    return session->environment.topology.is_this_machine ||
           FAIL(failure,
                "probe measures this machine, so it cannot use the topology of another machine");
}

static enum exit_status probe(struct options *options, struct failure *failure) {
    struct checkpoint checkpoint = {"probe"};
    struct session session = {.needs_no_cache_sizes = true};
    enum exit_status status = EXIT_USAGE;
    if (check_no_operands(options, "probe", failure) &&
        checkpoint_load(&checkpoint, options, &session, PROBE_SELECTORS, failure) &&
        open_this_machine(&session, options, failure) &&
        checkpoint_begin(&checkpoint, options, &session, failure)) {
        catch_interrupts();
        status = probe_and_save(&checkpoint, options, &session.environment, failure);
    }
    checkpoint_close(&checkpoint);
    session_close(&session);
    return status;
}

const struct command probe_command = {
    "probe",
    {.group = GROUP_MACHINE,
     .usage = "[OPTION...]",
     .summary = "Measure the latency and bandwidth of each cache level",
     .example = "cacheduel probe --into particles.json",
     .page = "cache-model.md"},
    PROBE_SELECTORS | ONLY(OPTION_OUTPUT) | ONLY(OPTION_INTO),
    probe,
};
