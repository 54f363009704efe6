/* cacheduel bench: run, probe, analyze, summary and report, each as a program of its own. */
#include "base/os/child.h"
#include "base/os/module.h"
#include "base/os/python.h"
#include "cli/checkpoint.h"
#include "cli/run.h"

#include <stdlib.h>
#include <string.h>

#define PASSED_ON (RUN_OPTIONS & ~(ONLY(OPTION_OUTPUT) | ONLY(OPTION_NO_SUMMARY)))

struct step_of_bench {
    const char *words; /* up to the results file */
    const char *file;
    struct names further;
    enum command_output output;
};

static enum exit_status take_step(struct step_of_bench step, struct failure *failure) {
    struct command_line line = {.output = step.output};
    command_line_add_own_program(&line);
    command_line_add_words(&line, step.words);
    command_line_add(&line, step.file);
    for (size_t i = 0; i < step.further.count; i++) {
        command_line_add(&line, step.further.items[i]);
    }
    fflush(NULL);
    int status = interrupted()                        ? EXIT_INTERRUPTED
                 : command_line_start(&line, failure) ? command_line_wait(&line)
                                                      : EXIT_FAULT;
    command_line_free(&line);
    return interrupted() ? EXIT_INTERRUPTED : status < 0 ? EXIT_FAULT : (enum exit_status)status;
}

static bool choose_file(struct path *file, const struct options *options, struct failure *failure) {
    const char *output = option_value(options, OPTION_OUTPUT);
    if (output) {
        SAY(file, "%s", output);
        return !text_equal(output, "-") ||
               FAIL(failure, "the results must go to a file, since the later steps add to it");
    }
    return (option_value(options, OPTION_RESUME) && find_latest_results("run", file)) ||
           name_new_results("run", file, failure);
}

static struct path report_folder_for(const char *file) {
    struct path folder = {{0}};
    SAY(&folder, "%s", file);
    while (path_ends_in(folder.text, ".json .xz")) {
        *strrchr(folder.text, '.') = '\0';
    }
    SAY(&folder, "-report");
    return folder;
}

static enum exit_status write_report(const char *file, struct failure *failure) {
    struct path folder = report_folder_for(file);
    struct failure lack = {{0}};
    if (!python_has_modules(&lack)) {
        struct sentence command = {"cacheduel report"};
        SAY_ARGUMENT(&command, file);
        SAY(&command, " -o");
        SAY_ARGUMENT(&command, folder.text);
        printf("There is no report, since %s. Then, or on any machine that has them, run:\n  %s\n",
               lack.text, command.text);
        return EXIT_DONE;
    }
    fputs("Writing the report\n", stderr);
    const char *further[] = {"--", file};
    return take_step(
        (struct step_of_bench){
            "report -o", folder.text, {further, COUNT_OF(further)}, OUTPUT_AS_OWN},
        failure);
}

/* A failed variant costs only its entry, and a failed step only its figures. A machine whose caches
 * are unknown cannot be analysed, which is no fault of the run. */
static enum exit_status explain_results(const char *file, const struct options *options,
                                        enum exit_status status, struct failure *failure) {
    struct names spelled = options_spell(options, FILE_SELECTORS);
    size_t operands = options->operands.count;
    const struct step_of_bench steps[] = {{"probe --into", file, .output = OUTPUT_DISCARDED},
                                          {"analyze --into",
                                           file,
                                           {spelled.items + operands, spelled.count - operands},
                                           OUTPUT_DISCARDED},
                                          {"summary --", file, .output = OUTPUT_AS_OWN}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        fputs(steps[i].output == OUTPUT_AS_OWN ? "\n" : "", stdout);
        enum exit_status of_step = take_step(steps[i], failure);
        status = of_step == EXIT_DONE || of_step == EXIT_USAGE ? status : of_step;
    }
    free(spelled.items);
    putchar('\n');
    enum exit_status of_report = interrupted() ? EXIT_INTERRUPTED : write_report(file, failure);
    return of_report == EXIT_DONE ? status : of_report;
}

static enum exit_status bench(struct options *options, struct failure *failure) {
    struct path file = {{0}};
    if (!choose_file(&file, options, failure)) {
        return EXIT_USAGE;
    }
    catch_interrupts();
    struct names selectors = options_spell(options, PASSED_ON);
    enum exit_status status = take_step(
        (struct step_of_bench){"run --no-summary -o", file.text, selectors, OUTPUT_AS_OWN},
        failure);
    free(selectors.items);
    return status <= EXIT_FAULT && file_kind_of(file.text) == FILE_WITH_CONTENT
               ? explain_results(file.text, options, status, failure)
               : status;
}

const struct command bench_command = {
    "bench",
    {.group = GROUP_RACING,
     .usage = "[PATTERN...] [OPTION...]",
     .summary = "Time and explain the variants, and write a report",
     .details = "It does `run`, `probe`, `analyze`, `summary` and `report` on one results file, "
                "and takes the patterns and options of `run`. The report goes beside the file.",
     .example = "cacheduel bench collision --n 100k",
     .page = "running.md"},
    PASSED_ON | ONLY(OPTION_OUTPUT),
    bench,
};
