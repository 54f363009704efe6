/* cacheduel profile: runs a user's program under the cache model. */
#include "profile/profile.h"
#include "base/failure.h"
#include "base/os/files.h"
#include "base/os/streams.h"
#include "base/text.h"
#include "cli/checkpoint.h"
#include "layout/starter.h"
#include "present/terminal.h"
#include "profile/page.h"
#include "profile/waiting.h"
#include "profile/words.h"

#include <string.h>

/* --- Writes the starters for `cacheduel layout` that a profile's findings call for, and says so.
 */

static bool holds_text(const char *path, const char *text) {
    char *content = file_size(path) == strlen(text)
                        ? file_read(path, &(size_t){0}, &(struct failure){{0}})
                        : NULL;
    bool holds = text_equal(content, text);
    free(content);
    return holds;
}

/* Any other file may have been edited, or be of the struct as it once was. */
static struct path choose_path(const struct layout_starter *starter, const char *neighbour) {
    for (size_t number = 1;; number++) {
        struct path path = {{0}};
        SAY(&path, "%.*s%s%s%s", (int)(path_basename(neighbour) - neighbour), neighbour,
            starter->name, number > 1 ? format_word("_%zu", number).text : "", starter->ending);
        if (file_kind_of(path.text) == FILE_ABSENT || holds_text(path.text, starter->text)) {
            return path;
        }
    }
}

/* Into the folder of `neighbour`. Where another file has its name, a starter gets a number. */
static void save_starter(const struct layout_starter *starter, const char *neighbour) {
    struct path path = choose_path(starter, neighbour);
    struct failure failure;
    if (!file_replace(path.text, starter->text, strlen(starter->text), &failure)) {
        print_warning("%s", failure.text);
        return;
    }
    struct sentence command = {"cacheduel layout"};
    SAY_ARGUMENT(&command, path.text);
    SAY(&command, " --n %zu", starter->items);
    if (starter->flags) {
        SAY(&command, " --cflags");
        SAY_ARGUMENT(&command, starter->flags);
    }
    printf("\nWrote the starter %s. To race its layouts: %s\n", path.text, command.text);
    if (starter->obstacle) {
        printf("It has a copy of the struct, since it did not compile with your header: %s\n",
               starter->obstacle);
    }
}

/* A starter that was asked for is kept although the results are not. */
static const char *starters_neighbour(const struct checkpoint *checkpoint) {
    const char *results = checkpoint->destination.path.text;
    return file_kind_of(results) == FILE_DISCARDS ? "" : results;
}

static void write_starters(const struct profiling *profiling, const char *neighbour) {
    struct arena arena = {0};
    LIST_OF(const struct type_row *) written = {0};
    FOR_EACH(model, profiling->models) {
        struct layout_starter starter;
        if (write_layout_starter(&starter, model, &arena)) {
            save_starter(&starter, neighbour);
            *LIST_APPEND(&arena, written) = model->type;
        }
    }
    for (size_t i = 0; profiling->wanted_models && i < profiling->wanted_models->count; i++) {
        const char *name = profiling->wanted_models->items[i];
        bool is_written = false;
        FOR_EACH(type, written) {
            is_written |= is_type_called(*type, name);
        }
        if (!is_written) {
            print_warning(
                "there is no starter for %s: --starter takes a struct as the table of types "
                "names it, whose accesses the profile has sampled",
                name);
        }
    }
    arena_free(&arena);
}

/* --- The command. */

static bool check_request(const struct options *options, struct failure *failure) {
    return check_folders(options, OPTION_LIBRARY, failure) &&
           (options->operands.count > 0 ||
            FAIL(failure, "profile takes a program and its arguments, as in: cacheduel profile -- "
                          "./game --level 3")) &&
           (!text_equal(option_value(options, OPTION_OUTPUT), "-") ||
            FAIL(failure, "the program keeps standard output for itself, so -o needs a file"));
}

/* Saves it and prints it. */
static bool give_profile(const struct profiling *profiling, struct checkpoint *checkpoint,
                         const struct options *options, struct failure *failure) {
    bool saved = checkpoint_save(checkpoint, failure);
    FILE *programs_output = set_standard_output_aside();
    if (!option_value(options, OPTION_NO_SUMMARY)) {
        putchar('\n');
        print_profile(checkpoint->results.profile);
    }
    write_starters(profiling, starters_neighbour(checkpoint));
    FOR_EACH(warning, checkpoint->results.warnings) {
        print_warning("%s", *warning);
    }
    if (programs_output) {
        fclose(programs_output);
    }
    return saved && checkpoint_conclude(checkpoint, options, 0, failure) == EXIT_DONE;
}

static enum exit_status run_program(struct profiling *profiling, struct checkpoint *checkpoint,
                                    const struct options *options, struct failure *failure) {
    struct profiled_program *program = &profiling->program;
    struct results *results = &checkpoint->results;
    bool has_profile = follow_program(profiling, results, failure);
    bool is_given = has_profile && give_profile(profiling, checkpoint, options, failure);
    if (!program->has_ended) {
        text_make_printable(failure->text);
        fprintf(stderr,
                "cacheduel: %s. The program runs on untraced, and you can end it with Ctrl-C.\n",
                is_given ? "the profile is complete" : failure->text);
        wait_for_program(program);
        if (is_given) {
            note_ending(results->profile, program, &results->arena);
            is_given = checkpoint_save(checkpoint, failure);
        } else if (!has_profile) {
            describe_failure(failure, "%s has ended, and there is no profile", profiling->name);
        }
    }
    if (!has_profile) {
        bool was_interrupted =
            program->was_forced_to_end || status_of_program(program) == EXIT_INTERRUPTED;
        return was_interrupted ? EXIT_INTERRUPTED : EXIT_USAGE;
    }
    if (!is_given) {
        return EXIT_FAULT;
    }
    if (program->was_forced_to_end) {
        describe_failure(failure, "interrupted; %s was killed", profiling->name);
        return EXIT_INTERRUPTED;
    }
    describe_failure(failure, "%s %s", profiling->name,
                     describe_ending(checkpoint->results.profile).text);
    return (enum exit_status)checkpoint->results.profile->exit_status;
}

static enum exit_status profile(struct options *options, struct failure *failure) {
    struct session session = {0};
    struct checkpoint checkpoint = {"profile"};
    struct profiling profiling = {.libraries = &options->given[OPTION_LIBRARY],
                                  .frame_function.name =
                                      option_value(options, OPTION_FRAME_FUNCTION)};
    struct names words = options->operands;
    enum exit_status status = EXIT_USAGE;
    /* The program's arguments may hold anything, so they are not saved. */
    struct options saved = *options;
    saved.operands.count = 0;
    if (check_request(options, failure) &&
        choose_frames(&profiling, option_value(options, OPTION_FRAME_RANGE), failure) &&
        checkpoint_load(&checkpoint, &saved, &session, 0, failure) &&
        session_open_machine(&session, options, failure) &&
        choose_geometry(&profiling.geometry, &session.environment.topology,
                        option_value(options, OPTION_TLB), failure) &&
        checkpoint_begin(&checkpoint, &saved, &session, failure) &&
        program_start(&profiling.program, &words,
                      (struct frame_choice){profiling.first_frame, profiling.last_frame,
                                            profiling.frame_function.name != NULL,
                                            !profiling.has_chosen_frames},
                      failure)) {
        profiling.name = path_basename(*words.items);
        if (option_value(options, OPTION_STARTER) ||
            (!option_value(options, OPTION_NO_SUMMARY) && *starters_neighbour(&checkpoint))) {
            profiling.wanted_models = &options->given[OPTION_STARTER];
        }
        status = run_program(&profiling, &checkpoint, options, failure);
    }
    program_close(&profiling.program);
    checkpoint_close(&checkpoint);
    session_close(&session);
    return status;
}

const struct command profile_command = {
    "profile",
    {.group = GROUP_OWN_CODE,
     .usage = "[OPTION...] -- PROGRAM [ARGUMENT...]",
     .summary = "Find the cache misses of a whole program, by line and by field",
     .details =
         "First build the program with `cacheduel cc` or `cacheduel c++`. For figures by frame, "
         "include <cacheduel/profile.h> and call CD_FRAME() at the end of each, or name a function "
         "with --frame-function. The caches are "
         "simulated, with the sizes that `cacheduel doctor` explains. The tables go to standard "
         "error, and `cacheduel export` has all their rows. The exit status is the program's.",
     .example = "cacheduel profile --frames 60 -- ./game --level 3",
     .page = "your-program.md"},
    ONLY(OPTION_FRAME_RANGE) | ONLY(OPTION_FRAME_FUNCTION) | ONLY(OPTION_LIBRARY) |
        ONLY(OPTION_STARTER) | ONLY(OPTION_TOPOLOGY) | ONLY(OPTION_CACHES) | ONLY(OPTION_TLB) |
        ONLY(OPTION_OUTPUT) | ONLY(OPTION_NO_SUMMARY),
    profile,
    OPTIONS_FIRST,
};
