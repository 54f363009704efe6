/* cacheduel summary: the answer to each pattern's question, from results files. */
#include "race/words/summary.h"
#include "cli/command.h"
#include "cli/loaded_runs.h"
#include "cli/saved_selectors.h"
#include "profile/page.h"
#include "race/judge/lesson.h"

static void print_origin(const struct results *results, const text_list *paths, bool is_first) {
    struct sentence origin = {{0}};
    say_list(&origin, paths, " and ");
    SAY(&origin, ": %s", text_or(results->machine.cpu, "an unknown processor"));
    if (!results->profile) {
        SAY(&origin, ", %s", text_or(results->build.compiler, "an unknown compiler"));
    }
    text_make_printable(origin.text);
    printf("%s%s\n", is_first ? "" : "\n", origin.text);
}

/* Those of the run, of the duels that the summary shows, and of any trace. */
static void repeat_warnings_of_timings(const struct results *results) {
    struct arena arena = {0};
    text_list warnings = {0};
    lesson_list lessons = find_lessons(results, &arena);
    FOR_EACH(duel, results->duels) {
        bool matters = duel->recording.name;
        FOR_EACH(lesson, lessons) {
            matters |= lesson->duel == duel;
        }
        for (size_t i = 0; matters && i < duel->warnings.count; i++) {
            add_if_new(&arena, &warnings, arena_text(&arena, duel->warnings.items[i]));
        }
    }
    repeat_warnings(&results->warnings);
    repeat_warnings(&warnings);
    arena_free(&arena);
}

static enum exit_status summarize(struct options *options, struct failure *failure) {
    struct runs runs = {0};
    bool going =
        (options->operands.count > 0 || FAIL(failure, "summary takes one or more results files")) &&
        runs_load(&runs, &options->operands, MERGE_PATTERNS, 0, failure);
    for (size_t i = 0; going && i < runs.results.count; i++) {
        const struct results *results = &runs.results.items[i];
        text_list paths = paths_of_run(&runs, i, &runs.arena);
        const char *path = paths.items[0];
        if (options->operands.count > 1) {
            print_origin(results, &paths, i == 0);
        }
        if (results->profile) {
            print_profile(results->profile);
            repeat_warnings(&results->warnings);
            continue;
        }
        repeat_warnings_of_timings(results);
        struct sentence analyze =
            analyze_command_from_saved(text_equal(path, "-") ? "FILE" : path, &results->plan);
        going = print_summary(results, analyze.text) ||
                FAIL(failure, "%s holds no timings; `cacheduel run` makes them", path);
    }
    runs_free(&runs);
    return going ? EXIT_DONE : EXIT_USAGE;
}

const struct command summary_command = {
    "summary",
    {.group = GROUP_RESULTS,
     .usage = "FILE...",
     .summary = "Print the summary of a run or a profile again",
     .example = "cacheduel summary particles.json",
     .page = "running.md"},
    0,
    summarize,
};
