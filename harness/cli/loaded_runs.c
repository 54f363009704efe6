#include "cli/loaded_runs.h"

#include "common/message.h"
#include "results/marked_labels.h"
#include "results/merge.h"
#include "results/reader.h"
#include "run/duel_description.h"
#include "stats/bandwidth.h"
#include "stats/conclusions.h"

/* Adds the file to the first run that it belongs with, or as a run of its own, as a profile always
 * is. */
static bool add_file(struct runs *runs, const char *path, struct failure *failure) {
    struct results loaded;
    if (!results_load(&loaded, path, failure)) {
        return false;
    }
    size_t run = 0;
    while (run < runs->results.count &&
           (loaded.profile || runs->results.items[run].profile ||
            !results_share_origin(&runs->results.items[run], &loaded, failure))) {
        run++;
    }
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

bool runs_load(struct runs *runs, const struct names *files, double budget,
               struct failure *failure) {
    for (size_t i = 0; i < files->count; i++) {
        if (!add_file(runs, files->items[i], failure)) {
            return false;
        }
    }
    FOR_EACH(results, runs->results) {
        complete_descriptions(results);
        mark_labels(results);
        set_budget(results, budget);
        draw_conclusions(results);
    }
    return true;
}

void warn_if_unfinished(const struct results *results, const char *path) {
    struct message command = {{0}};
    text_append(command.text, sizeof command.text, "cacheduel %s --resume -o",
                text_equal(results->plan.command, "analyze") ? "analyze" : "run");
    text_append_argument(command.text, sizeof command.text, text_equal(path, "-") ? "FILE" : path);
    if (!results->complete) {
        fprintf(stderr, "Warning: this run is unfinished; `%s` finishes it.\n", command.text);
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
        struct message printable = {{0}};
        text_append(printable.text, sizeof printable.text, "%s", text_or(*warning, "?"));
        text_make_printable(printable.text);
        fprintf(stderr, "Warning: %s.\n", printable.text);
    }
}
