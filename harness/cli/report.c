/* cacheduel report: merges the files of each machine and build, and hands them to the Python
 * package that charts them. */
#include "command.h"
#include "conclusion_text.h"
#include "kit.h"
#include "merge.h"
#include "python.h"
#include "results.h"

#include <stdlib.h>

/* Adds the file to the first group that it belongs with, or as a group of its own. */
static bool add_file(json_t *groups, const char *path, struct failure *failure) {
    json_t *results = results_load(path, failure);
    if (!results) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(groups); i++) {
        json_t *group = json_array_get(groups, i);
        if (results_share_origin(json_object_get(group, "results"), results, failure)) {
            merge_results(json_object_get(group, "results"), results);
            json_array_append_new(json_object_get(group, "names"),
                                  text_or_null(path_basename(path)));
            json_decref(results);
            return true;
        }
    }
    json_array_append_new(groups, json_pack("{s[o]so}", "names", text_or_null(path_basename(path)),
                                            "results", results));
    return true;
}

static enum exit_status report(struct options *options, struct failure *failure) {
    const struct names *files = &options->operands;
    const char *folder = option_value(options, OPTION_OUTPUT);
    if (files->count == 0 || !folder) {
        describe_failure(failure, "report takes one or more results files and -o DIR");
        return EXIT_USAGE;
    }
    json_t *groups = json_array();
    double budget = 0;
    bool loaded = parse_budget(option_value(options, OPTION_BUDGET), &budget, failure);
    for (size_t i = 0; loaded && i < files->count; i++) {
        loaded = add_file(groups, files->items[i], failure);
    }
    for (size_t i = 0; i < json_array_size(groups); i++) {
        word_conclusions(json_object_get(json_array_get(groups, i), "results"), budget);
    }
    char *text = loaded ? json_dumps(groups, JSON_COMPACT) : NULL;
    json_decref(groups);
    if (text && replace_standard_input(text, failure)) {
        python_take_over("matplotlib, jinja2", kit_path(KIT_PYTHON).text, "cacheduel_report",
                         &folder, 1, failure);
    }
    free(text);
    return loaded ? EXIT_FAULT : EXIT_USAGE;
}

const struct command report_command = {
    "report", "FILE... -o DIR", "Chart results files, as DIR/index.html with PNG and SVG charts",
    ONLY(OPTION_OUTPUT) | ONLY(OPTION_BUDGET), report};
