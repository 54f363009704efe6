#include "cli/loaded_runs.h"

#include "base/failure.h"
#include "cache/costs.h"
#include "cli/saved_selectors.h"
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

/* Empty unless it is an unfinished run of duels. */
static struct sentence describe_lack(const struct results *results) {
    struct sentence lack = {{0}};
    if (results->complete || has_only_commands(results)) {
        return lack;
    }
    size_t planned = results->plan.duels;
    if (results->duels.count < planned) {
        SAY(&lack, "it lacks %zu of its %zu duels", planned - results->duels.count, planned);
    } else {
        SAY(&lack, "it has all its planned duels, but some are to be added or repeated");
    }
    return lack;
}

static struct loaded_file describe_file(const struct results *loaded, const char *path, size_t run,
                                        struct arena *arena) {
    struct sentence lack = describe_lack(loaded);
    struct loaded_file file = {path, run, loaded->plan,
                               .lack = *lack.text ? arena_text(arena, lack.text) : NULL};
    FOR_EACH(duel, loaded->duels) {
        if (count_timed_entries(duel) > 0) {
            add_if_new(arena, &file.patterns, duel->pattern);
        }
    }
    return file;
}

static bool add_file(struct runs *runs, const char *path, enum merging merging,
                     struct failure *failure) {
    struct results loaded;
    if (!results_load(&loaded, path, failure)) {
        return false;
    }
    warn_if_unfinished(&loaded, path);
    size_t run = find_run(runs, &loaded, merging);
    struct loaded_file file = describe_file(&loaded, path, run, &runs->arena);
    *LIST_APPEND(&runs->arena, runs->files) = file;
    if (run < runs->results.count) {
        merge_results(&runs->results.items[run], &loaded);
        add_limits(&runs->results.items[run]);
    } else {
        *LIST_APPEND(&runs->arena, runs->results) = loaded;
    }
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

text_list paths_of_run(const struct runs *runs, size_t run, struct arena *arena) {
    text_list paths = {0};
    FOR_EACH(file, runs->files) {
        if (file->run == run) {
            *LIST_APPEND(arena, paths) = file->path;
        }
    }
    return paths;
}

const struct loaded_file *file_that_timed(const struct runs *runs, size_t run,
                                          const char *pattern) {
    FOR_EACH(file, runs->files) {
        FOR_EACH(timed, file->patterns) {
            if (file->run == run && text_equal(*timed, pattern)) {
                return file;
            }
        }
    }
    return NULL;
}

void warn_if_unfinished(const struct results *results, const char *path) {
    if (!results->complete && has_only_commands(results)) {
        print_warning("this race was interrupted, and has only its first rounds");
    } else if (!results->complete) {
        print_warning(
            "this run is unfinished: %s. `%s` finishes it", describe_lack(results).text,
            resume_command_from_saved(text_equal(path, "-") ? "FILE" : path, &results->plan).text);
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
