/* Plays the frames of an analysis again with the variants that `run` times, for Callgrind to count.
 * Usage: valgrind --tool=callgrind ... callgrind-player RESULTS. Each dump is named DUEL/ENTRY. */
#include "duel.h"
#include "journal.h"

#include <valgrind/callgrind.h>

struct performance {
    struct arena arena;
    const struct cd_variant *variant;
    size_t warm_up_frames, frames;
    struct word name;
};

static void perform(struct watch *watch, void *context) {
    const struct performance *it = context;
    struct player_buffers buffers = {0};
    struct player_setup setup = {&it->arena, it->variant, watch, .buffers = &buffers,
                                 .heap_seed = it->arena.trial->seed};
    setup.expected = player_rehearse(&setup);
    struct player player;
    player_open(&player, &setup);
    CALLGRIND_START_INSTRUMENTATION;
    for (size_t left = it->warm_up_frames + it->frames; left > 0; left--) {
        if (left == it->frames) {
            CALLGRIND_ZERO_STATS;
        }
        player_prepare(&player, left);
        CALLGRIND_TOGGLE_COLLECT;
        player_play(&player, 1);
        CALLGRIND_TOGGLE_COLLECT;
    }
    CALLGRIND_DUMP_STATS_AT(it->name.text);
    watch_abandon(watch, STATUS_OK, "done");
}

static bool perform_duel(const struct session *session, size_t index, const json_t *duel,
                         struct failure *failure) {
    const struct fixture *fixture = plan_at(&session->plan, index);
    const struct trial *trial = &fixture->trial;
    void *world = trial->workload->make_world(trial);
    struct outcome outcome = {0};
    for (size_t i = 0; outcome.status == STATUS_OK && i < fixture->variants.count; i++) {
        const json_t *entry = json_array_get(json_object_get(duel, "entries"), i);
        const json_t *cache = json_object_get(entry, "cache");
        if (entry_was_analyzed(entry)) {
            struct performance it = {{&session->rig, trial, world},
                                     fixture->variants.variants[i],
                                     (size_t)number_at(cache, "warm_up_frames"),
                                     (size_t)number_at(cache, "frames")};
            text_append(it.name.text, sizeof it.name.text, "%zu/%zu", index, i);
            outcome = watch_run(perform, &it);
        }
    }
    trial->workload->free_world(world);
    *failure = outcome.reason;
    return outcome.status == STATUS_OK;
}

int main(int argc, char **argv) {
    struct failure failure = {"it takes one results file"};
    struct journal journal = {.results = argc == 2 ? results_load(argv[1], &failure) : NULL};
    struct options options = {0};
    struct session session = {0};
    bool going = journal.results && journal_recall(&journal, &options, SELECTORS, &failure) &&
                 session_open(&session, &options, FOR_TIMING, &failure);
    session.rig.frame_limit = 3600; /* under Valgrind, nothing is too slow */
    for (size_t i = 0; going && i < journal_duels(&journal); i++) {
        going = perform_duel(
            &session, i, json_array_get(json_object_get(journal.results, "duels"), i), &failure);
    }
    if (!going) {
        fprintf(stderr, "callgrind-player: %s\n", failure.message);
    }
    session_close(&session);
    options_free(&options);
    json_decref(journal.results);
    return !going;
}
