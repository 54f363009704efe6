/* cacheduel report: merges the files that make up each run, and hands them to the Python
 * package that charts them. */
#include "base/kit.h"
#include "base/os/python.h"
#include "base/stand_in.h"
#include "base/storage.h"
#include "cli/command.h"
#include "cli/loaded_runs.h"
#include "cli/report_source.h"
#include "cli/saved_selectors.h"
#include "profile/comparison_page.h"
#include "profile/page_report.h"
#include "race/judge/lesson.h"
#include "race/judge/verdict.h"
#include "race/machine/environment.h"
#include "race/words/agreement_text.h"
#include "race/words/command_text.h"
#include "race/words/report_summary.h"
#include "race/words/sweep_text.h"
#include "race/words/tables.h"
#include "race/words/verdict_text.h"
#include "results/encoder.h"
#include "results/results.h"

#include <stdlib.h>
#include <string.h>

/* --- What the report's Python package reads: the results, and beside them every sentence and
 * verdict that the page shows. Python only lays these out and draws. */

/* By FILE:LINE. */
static json_t *source_of_lines(const struct cache_result *cache, struct arena *arena) {
    json_t *source = json_object();
    for (size_t i = 0; cache && i < cache->lines.count; i++) {
        const struct line_misses *line = &cache->lines.items[i];
        set_member(source, arena_format(arena, "%s:%zu", text_or(line->file, ""), line->line),
                   encode_text(line->text));
    }
    return source;
}

static json_t *words_for_entry(const struct entry_result *entry, struct arena *arena) {
    return json_pack(
        "{sososo}", "source", source_of_lines(entry->cache, arena), "speedup",
        encode_text(entry->speedup.estimate > 0 ? format_ratio(entry->speedup).text : NULL),
        "blame", encode_texts(entry->cache ? blame_in_full(entry->cache, arena) : (text_list){0}));
}

static bool opens_its_scenario(const struct duel_result *duel, const struct results *results) {
    const struct duel_result *first = results->duels.items;
    while (!is_same_scenario(first, duel)) {
        first++;
    }
    return first == duel;
}

static json_t *words_for_duel(const struct duel_result *duel, const struct results *results,
                              struct arena *arena) {
    const struct entry_result *winner = winner_of(duel);
    json_t *entries = json_array();
    FOR_EACH(entry, duel->entries) {
        json_array_append_new(entries, words_for_entry(entry, arena));
    }
    json_t *words = json_object();
    set_member(words, "verdict", encode_text(duel_verdict(duel).text));
    set_member(words, "winner", encode_text(winner ? winner->label : NULL));
    set_member(words, "why_no_winner", encode_text(winner ? NULL : why_no_winner(duel)));
    set_member(words, "scenario_verdict",
               encode_text(opens_its_scenario(duel, results) ? scenario_verdict(results, duel).text
                                                             : NULL));
    set_member(words, "toolchains", encode_texts(describe_toolchains(duel, arena)));
    set_member(words, "causes", words_for_causes(results, duel, arena));
    set_member(words, "entries", entries);
    if (duel->commands) {
        struct page page = {IN_REPORT};
        add_command_table(&page, duel);
        set_member(words, "page", write_for_report(&page));
    }
    return words;
}

static json_t *words_for_sweep(const struct sweep *sweep, const struct results *results,
                               struct arena *arena) {
    struct sweep_text text = describe_sweep(sweep, results, arena);
    return json_pack("{soso}", "sentences", encode_texts(text.sentences), "verdict",
                     encode_texts(sweep_verdict(sweep, results, arena)));
}

static json_t *words_for_budget(const struct budget *budget, const struct results *results) {
    json_t *entries = json_array();
    FOR_EACH(entry, budget->entries) {
        json_array_append_new(
            entries,
            json_pack("{ssss}", "typical", describe_capacity(entry->typical, budget, results).text,
                      "p99", describe_capacity(entry->p99, budget, results).text));
    }
    return json_pack("{soso}", "title", encode_text(budget_title(budget, results).text), "entries",
                     entries);
}

/* Each list has an item for each of those in the results. */
static json_t *words_for_run(const struct results *results, struct arena *arena) {
    json_t *duels = json_array();
    json_t *sweeps = json_array();
    json_t *budgets = json_array();
    FOR_EACH(duel, results->duels) {
        json_array_append_new(duels, words_for_duel(duel, results, arena));
    }
    FOR_EACH(sweep, results->sweeps) {
        json_array_append_new(sweeps, words_for_sweep(sweep, results, arena));
    }
    FOR_EACH(budget, results->budgets) {
        json_array_append_new(budgets, words_for_budget(budget, results));
    }
    return json_pack("{sososososo}", "profile", words_for_profile(results->profile), "summary",
                     words_for_summary(results, arena), "duels", duels, "sweeps", sweeps, "budgets",
                     budgets);
}

/* NULL if no command can add to the file. The page names no folder above the current one. */
static const char *path_to_add_to(const struct loaded_file *file, bool is_of_this_build,
                                  struct arena *arena) {
    if (text_equal(file->path, "-") || !is_of_this_build) {
        return NULL;
    }
    bool is_below = !path_is_absolute(file->path) && !strstr(file->path, "..");
    return is_below ? file->path : stand_in_for_folder_of(file->path, arena);
}

static json_t *encode_command(struct sentence command) {
    return encode_text(*command.text ? command.text : NULL);
}

static json_t *words_for_files(const struct runs *runs, size_t run, bool is_of_this_build,
                               struct arena *arena) {
    json_t *files = json_array();
    FOR_EACH(file, runs->files) {
        if (file->run == run) {
            const char *path = path_to_add_to(file, is_of_this_build, arena);
            json_array_append_new(
                files, json_pack("{sososo}", "name", encode_text(path_basename(file->path)), "lack",
                                 encode_text(file->lack), "resume",
                                 path ? encode_command(resume_command_from_saved(path, &file->plan))
                                      : json_null()));
        }
    }
    return files;
}

/* By pattern: the commands that add its causes, and that write its recommended layout. */
static json_t *words_for_next_steps(const struct runs *runs, size_t run, bool is_of_this_build,
                                    struct arena *arena) {
    json_t *steps = json_object();
    lesson_list lessons = find_lessons(&runs->results.items[run], arena);
    FOR_EACH(lesson, lessons) {
        const struct loaded_file *file = file_that_timed(runs, run, lesson->duel->pattern);
        const char *path = path_to_add_to(file, is_of_this_build, arena);
        set_member(steps, lesson->duel->pattern,
                   json_pack("{soso}", "analyze",
                             path ? encode_command(analyze_command_from_saved(path, &file->plan))
                                  : json_null(),
                             "emit",
                             encode_command(emit_command_from_saved(lesson->duel, &file->plan))));
    }
    return steps;
}

/* Of the first and the last profile, if there are several. */
static void add_comparison(json_t *input, const struct results *runs, size_t count) {
    size_t first = count, last = 0;
    for (size_t i = 0; i < count; i++) {
        first = runs[i].profile ? size_min(first, i) : first;
        last = runs[i].profile ? i : last;
    }
    if (first < last) {
        struct page page = {IN_REPORT};
        compose_comparison(&page, runs[first].profile, runs[last].profile);
        set_member(input, "comparison",
                   json_pack("{sIsIso}", "before", (json_int_t)first, "after", (json_int_t)last,
                             "page", write_for_report(&page)));
    }
}

/* Release the text with free. */
static char *make_report_input(const struct runs *loaded, text_list source_notes) {
    struct arena arena = {0};
    const struct results *runs = loaded->results.items;
    size_t count = loaded->results.count;
    const char *this_digest = digest_this_build(&arena);
    json_t *encoded_runs = json_array();
    for (size_t i = 0; i < count; i++) {
        bool is_of_this_build = !text_differs(runs[i].build.digest, this_digest);
        json_t *words = words_for_run(&runs[i], &arena);
        set_member(words, "files", words_for_files(loaded, i, is_of_this_build, &arena));
        set_member(words, "next_steps", words_for_next_steps(loaded, i, is_of_this_build, &arena));
        json_array_append_new(
            encoded_runs,
            json_pack("{soso}", "results", encode(&results_type, &runs[i]), "words", words));
    }
    json_t *input = json_pack("{sssososo}", "winning_rule", describe_winning_rule().text,
                              "source_notes", encode_texts(source_notes), "runs", encoded_runs,
                              "side_by_side", words_side_by_side(runs, count, &arena));
    add_comparison(input, runs, count);
    char *text = json_dumps(input, JSON_COMPACT);
    if (!text) {
        out_of_memory();
    }
    json_decref(input);
    arena_free(&arena);
    return text;
}

/* --- The command. */

static enum exit_status report(struct options *options, struct failure *failure) {
    const struct names *files = &options->operands;
    const char *folder = option_value(options, OPTION_OUTPUT);
    if (files->count == 0 || !folder) {
        describe_failure(failure, "report takes one or more results files and -o DIR");
        return EXIT_USAGE;
    }
    if (text_equal(folder, "-")) {
        describe_failure(failure, "a report is a folder, and cannot go to standard output; "
                                  "`cacheduel export` prints results there");
        return EXIT_USAGE;
    }
    struct runs runs = {0};
    double budget = 0;
    bool loaded = parse_budget(option_value(options, OPTION_BUDGET), &budget, failure) &&
                  check_folders(options, OPTION_SOURCE, failure) &&
                  runs_load(&runs, files, MERGE_SWEEPS, budget, failure);
    if (loaded) {
        text_list source_notes = {0};
        if (option_value(options, OPTION_NO_SOURCE)) {
            remove_source(runs.results.items, runs.results.count);
        } else {
            source_notes = add_source(runs.results.items, runs.results.count,
                                      &options->given[OPTION_SOURCE], &runs.arena);
        }
        char *input = make_report_input(&runs, source_notes);
        python_take_over(
            &(struct python_call){kit_path(KIT_PYTHON).text, "cacheduel_report", folder, input},
            failure);
        free(input);
    }
    runs_free(&runs);
    return loaded ? EXIT_FAULT : EXIT_USAGE;
}

const struct command report_command = {
    "report",
    {.group = GROUP_RESULTS,
     .usage = "FILE... -o DIR",
     .summary = "Write a web page with charts",
     .details = "The page is DIR/index.html, and the charts are also in DIR/charts. Several runs "
                "or machines are compared side by side.",
     .example = "cacheduel report particles.json -o particles-report",
     .page = "report.md"},
    ONLY(OPTION_OUTPUT) | ONLY(OPTION_BUDGET) | ONLY(OPTION_SOURCE) | ONLY(OPTION_NO_SOURCE),
    report,
};
