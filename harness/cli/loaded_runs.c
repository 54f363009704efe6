#include "cli/loaded_runs.h"

#include "base/failure.h"
#include "cache/costs.h"
#include "layout/recommendation.h"
#include "present/terminal.h"
#include "race/duel.h"
#include "race/explain/cause.h"
#include "results/reader.h"
#include "results/results.h"

#include <string.h>

/* The run that the file belongs with, or the number of runs. A profile belongs with none. */
static size_t find_run(const struct runs *runs, const struct results *file, enum merging merging) {
    size_t found = runs->results.count;
    for (size_t i = 0; i < runs->results.count && !file->profile; i++) {
        const struct results *run = &runs->results.items[i];
        if (run->profile || !results_share_origin(run, file, &(struct failure){{0}}) ||
            timings_clash(run, file, merging)) {
            continue;
        }
        if (completes_a_duel(run, file)) {
            return i;
        }
        found = size_min(found, i);
    }
    return found;
}

static bool add_file(struct runs *runs, const char *path, enum merging merging,
                     struct failure *failure) {
    struct results loaded;
    if (!results_load(&loaded, path, failure)) {
        return false;
    }
    warn_if_unfinished(&loaded, path);
    size_t run = find_run(runs, &loaded, merging);
    if (run < runs->results.count) {
        merge_results(&runs->results.items[run], &loaded);
        add_limits(&runs->results.items[run]);
    } else {
        *LIST_APPEND(&runs->arena, runs->results) = loaded;
        *LIST_APPEND(&runs->arena, runs->paths) = (text_list){0};
    }
    *LIST_APPEND(&runs->arena, runs->paths.items[run]) = path;
    return true;
}

bool runs_load(struct runs *runs, const struct names *files, enum merging merging, double budget,
               struct failure *failure) {
    for (size_t i = 0; i < files->count; i++) {
        if (!add_file(runs, files->items[i], merging, failure)) {
            return false;
        }
    }
    FOR_EACH(results, runs->results) {
        complete_descriptions(results);
        if (results->profile) {
            price_profile(results->profile, results->probe);
        }
        mark_labels(results);
        set_budget(results, budget);
        draw_conclusions_with_advice(results);
    }
    return true;
}

void warn_if_unfinished(const struct results *results, const char *path) {
    struct sentence command = {{0}};
    SAY(&command, "cacheduel %s --resume -o",
        text_equal(results->plan.command, "analyze") ? "analyze" : "run");
    SAY_ARGUMENT(&command, text_equal(path, "-") ? "FILE" : path);
    if (!results->complete && has_only_commands(results)) {
        print_warning("this race was interrupted, and has only its first rounds");
    } else if (!results->complete) {
        print_warning("this run is unfinished; `%s` finishes it", command.text);
    }
}

void runs_free(struct runs *runs) {
    FOR_EACH(results, runs->results) {
        results_free(results);
    }
    arena_free(&runs->arena);
}

void repeat_warnings(const text_list *warnings) {
    FOR_EACH(warning, *warnings) {
        print_warning("%s", text_or(*warning, "?"));
    }
}
