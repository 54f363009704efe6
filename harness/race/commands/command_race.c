#include "race/commands/command_race.h"

#include "base/os/clock.h"

#include <assert.h>
#include <math.h>

bool command_race_open(struct command_race *race, const char *command, struct failure *failure) {
    assert(race->settings.files.count <= FILE_LIMIT);
    bool by_figure = judges_by_figure(race);
    struct duel_result *duel = &race->duel;
    *duel = blank_duel();
    duel->pattern = command;
    duel->scenario = by_figure ? "figure" : "run";
    duel->about = (struct duel_about){"whole programs",
                                      by_figure ? "the time that each program prints"
                                                : "the wall time of a whole run",
                                      "run", "runs", .threshold_limit = NAN};
    *LIST_APPEND(race->arena, duel->params) = (struct setting){"n", {.number = 1, .whole = true}};
    duel->items_per_frame = 1;
    duel->command = arena_format(race->arena, "cacheduel %s ...", command);
    duel->clock = by_figure ? TIMED_BY_FIGURE : TIMED_BY_WALL;
    /* By the clock, since orders and paddings are noise to average over. */
    race->random.state = race->order_seed = scramble((uint64_t)wall_nanoseconds());
    race->progress = progress_start(NULL, 0);
    for (size_t i = 0; i < OUTPUT_LIMIT; i++) {
        race->expected[i].exemptions = &race->settings.exemptions;
    }
    for (size_t i = 0; i < OUTPUT_STREAMS; i++) {
        if (!keep_in_memory("", 0, &race->streams[i], failure)) {
            return false;
        }
    }
    return true;
}

void command_race_close(struct command_race *race) {
    for (size_t i = 0; i < OUTPUT_LIMIT; i++) {
        expected_output_free(&race->expected[i]);
    }
}

void discard_rounds(struct command_race *race) {
    for (size_t i = 0; i < race->duel.entries.count; i++) {
        LIST_RESET(command_at(race, i)->samples);
        LIST_RESET(race->commands[i].peak_bytes);
        LIST_RESET(race->commands[i].page_faults);
    }
    for (size_t i = 0; i < CALIBRATION_LOOPS; i++) {
        LIST_RESET(race->calibration_logs[i]);
    }
    race->duel.processes = 0;
    race->seconds_spent = 0;
}

static struct entry_result describe_command(const char *name) {
    struct entry_result entry = blank_entry();
    entry.variant = entry.label = name;
    entry.kind = "command";
    return entry;
}

struct entry_result *command_race_enter(struct command_race *race, const char *name,
                                        const char *text) {
    assert(race->duel.entries.count < ENTRY_LIMIT);
    race->commands[race->duel.entries.count].text = text;
    struct entry_result *entry = LIST_APPEND(race->arena, race->duel.entries);
    *entry = describe_command(arena_text(race->arena, name));
    return entry;
}

void command_race_drop(struct command_race *race, size_t index, enum reason_kind kind,
                       const char *reason) {
    struct entry_result *entry = command_at(race, index);
    struct entry_result dropped = describe_command(entry->label);
    dropped.phrase = entry->phrase;
    dropped.variables = entry->variables;
    dropped.status = kind == KIND_UNAVAILABLE ? STATUS_SKIPPED : STATUS_FAILED;
    dropped.reason_kind = kind;
    dropped.reason = arena_text(race->arena, reason);
    bool was_timed = entry->samples.count > 0;
    *entry = dropped;
    /* Another may have left the race for this one. */
    if (was_timed && count_shared_processes(&race->duel) < race->duel.processes) {
        discard_rounds(race);
    }
}
