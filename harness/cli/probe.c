/* cacheduel probe: this machine's latency and bandwidth by working-set size. */
#include "probe.h"

#include "journal.h"
#include "limit.h"
#include "table.h"
#include "watch.h"

#define PROBE_SELECTORS (ONLY(OPTION_CPU) | ONLY(OPTION_ISA) | ONLY(OPTION_CACHES))

static bool set_up(struct journal *journal, struct options *options, struct rig *rig,
                   struct failure *failure) {
    if (options->operands.count > 0) {
        return FAIL(failure, "probe takes only options, not '%.80s'", options->operands.items[0]);
    }
    if (!journal_load(journal, options, failure) ||
        !journal_recall(journal, options, PROBE_SELECTORS, failure)) {
        return false;
    }
    struct rig_choices choices = options_rig_choices(options);
    return rig_set_up(rig, &choices, failure) &&
           (rig->topology.is_this_machine ||
            FAIL(failure, "probe measures this machine, and the topology is another's")) &&
           journal_begin(journal, options, rig, &(struct plan){0}, failure);
}

static enum exit_status measure(struct journal *journal, const struct rig *rig,
                                struct failure *failure) {
    fputs("Measuring latency and bandwidth\n", stderr);
    json_t *ladder = start_timing(failure) ? probe_machine(rig, failure) : NULL;
    if (!ladder) {
        return status_when_aborted();
    }
    put(journal->results, "probe", ladder);
    if (!journal->adding) {
        put(journal->results, "complete", json_true());
    }
    add_limits(journal->results);
    bool saved = results_save(journal->results, journal->path, failure);
    print_ladder(ladder);
    return saved ? journal_conclude(journal, 0, failure) : EXIT_FAULT;
}

static enum exit_status probe(struct options *options, struct failure *failure) {
    struct journal journal = {"probe"};
    struct rig rig = {0};
    enum exit_status status = EXIT_USAGE;
    if (set_up(&journal, options, &rig, failure)) {
        catch_interrupts();
        status = measure(&journal, &rig, failure);
    }
    json_decref(journal.results);
    rig_free(&rig);
    return status;
}

const struct command probe_command = {
    "probe", "[OPTION...]", "Measure this machine's latency and bandwidth by working-set size",
    PROBE_SELECTORS | ONLY(OPTION_OUTPUT) | ONLY(OPTION_INTO), probe};
