/* cacheduel replay: one variant's answers for a trace, as CSV. */
#include "duel.h"
#include "files.h"
#include "session.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

struct replay {
    struct arena arena;
    const struct cd_variant *variant;
    int descriptor;
};

static void print_answers(struct watch *watch, void *context) {
    const struct replay *replay = context;
    const struct trial *trial = replay->arena.trial;
    FILE *stream = fdopen(replay->descriptor, "w");
    if (!stream) {
        watch_abandon(watch, STATUS_FAILED, "cannot write to standard output: %s", strerror(errno));
    }
    struct player_buffers buffers = {0};
    struct player player;
    player_open(&player, &(struct player_setup){&replay->arena, replay->variant, watch,
                                                .buffers = &buffers});
    fprintf(stream, "%s\n", trial->workload->replay_header);
    while (player.frame < trial_cycle(trial) && !ferror(stream)) {
        /* The answers are wanted however long they take, and a pager may hold them up. */
        player_announce(&player, PLAYING, INFINITY, false);
        player_prepare(&player, 1);
        player_play(&player, 1);
        trial->workload->replay(player.run, stream);
    }
    if ((ferror(stream) || fflush(stream) != 0) && errno != EPIPE) {
        watch_abandon(watch, STATUS_FAILED, "cannot write to standard output: %s", strerror(errno));
    }
    player_close(&player);
}

/* The user's own, or the reference, unless the trace is too large for an algorithm that is often
 * quadratic. */
static const struct entry *choose_entry(const struct duel *duel) {
    for (size_t i = 0; i < duel->count; i++) {
        if (addition_of(duel->entries[i].variant)) {
            return &duel->entries[i];
        }
    }
    for (size_t i = 0; duel->trial.n > LARGEST_TRIVIAL_SIZE && i < duel->count; i++) {
        if (duel->entries[i].variant->kind == CD_TUNED && duel->entries[i].status == STATUS_OK) {
            return &duel->entries[i];
        }
    }
    return duel->entries;
}

static enum exit_status replay_fixture(const struct rig *rig, const struct fixture *fixture,
                                       bool named, struct failure *failure) {
    const struct trial *trial = &fixture->trial;
    struct duel *duel = duel_create(rig, trial, &fixture->variants, 0);
    const struct entry *entry = named ? duel->entries : choose_entry(duel);
    struct outcome outcome = {.status = entry->status, .reason = entry->reason};
    const struct cd_variant *variant = entry->variant;
    free(duel);
    if (outcome.status == STATUS_OK) {
        void *world = trial->workload->make_world(trial);
        catch_interrupts();
        outcome =
            watch_run(print_answers,
                      &(struct replay){{rig, trial, world}, variant, duplicate_standard_output()});
        trial->workload->free_world(world);
    }
    describe_failure(failure, "%s: %s", variant->name, outcome.reason.message);
    if (outcome.aborted) {
        return status_when_aborted();
    }
    static const enum exit_status statuses[] = {
        [STATUS_OK] = EXIT_DONE, [STATUS_SKIPPED] = EXIT_USAGE, [STATUS_FAILED] = EXIT_FAULT};
    return statuses[outcome.status];
}

static enum exit_status replay(struct options *options, struct failure *failure) {
    if (options->operands.count != 1 || !option_value(options, OPTION_TRACE)) {
        describe_failure(failure, "replay takes one pattern and --trace FILE");
        return EXIT_USAGE;
    }
    struct session session;
    enum exit_status status = EXIT_USAGE;
    if (session_open(&session, options, FOR_TIMING, failure)) {
        if (session.plan.count > 1 || options->given[OPTION_VARIANT].count > 1) {
            describe_failure(failure, "replay takes one variant, and one value for each parameter");
        } else {
            status = replay_fixture(&session.rig, plan_at(&session.plan, 0),
                                    option_value(options, OPTION_VARIANT), failure);
        }
    }
    session_close(&session);
    return status;
}

const struct command replay_command = {
    "replay", "PATTERN --trace FILE [OPTION...]", "Print one variant's answers for a trace, as CSV",
    ONLY(OPTION_TRACE) | ONLY(OPTION_COLUMNS) | ONLY(OPTION_ADD) | ONLY(OPTION_CFLAGS) |
        ONLY(OPTION_VARIANT) | ONLY(OPTION_SET) | ONLY(OPTION_SEED) | ONLY(OPTION_ISA),
    replay};
