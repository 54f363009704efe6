/* cacheduel profile: runs a user's program under the cache model. */
#include "analyze/geometry_choice.h"
#include "cli/checkpoint.h"
#include "cli/starter_files.h"
#include "output/profile_screen.h"
#include "output/profile_text.h"
#include "platform/streams.h"
#include "profile/event_reader.h"
#include "profile/profile_figures.h"
#include "profile/profile_warnings.h"

#include <inttypes.h>

enum { FIRST_SIGNAL_STATUS = 128 };

struct profiler {
    struct session session;
    struct checkpoint checkpoint;
    struct geometry geometry;
    uint64_t first_frame, last_frame;
    bool has_chosen_frames;
    struct profiled_program program;
    const char *name; /* of the program */
};

static bool parse_frames(struct profiler *profiler, const char *text, struct failure *failure) {
    struct word copy = word_from(text);
    char *last = copy.text;
    const char *first = strchr(last, '-') ? text_split(&last, '-') : "1";
    double from = 1, to = 1e18;
    if (text && (!parse_count(first, &from) || (*last && !parse_count(last, &to)) || from < 1 ||
                 to < from || to > 1e18)) {
        return FAIL(
            failure,
            "--frames takes a range such as 600-660 or 600-, or a count such as 60, not '%.80s'. "
            "Frames count from 1, after the first CD_FRAME",
            text);
    }
    profiler->has_chosen_frames = text != NULL;
    profiler->first_frame = (uint64_t)from;
    profiler->last_frame = (uint64_t)to;
    return true;
}

static bool check_request(const struct options *options, struct failure *failure) {
    const struct names *folders = &options->given[OPTION_LIBRARY];
    for (size_t i = 0; i < folders->count; i++) {
        if (file_kind_of(folders->items[i]) != FILE_SPECIAL) {
            return FAIL(failure, "--library takes a folder, but %s is not a folder",
                        folders->items[i]);
        }
    }
    return (options->operands.count > 0 ||
            FAIL(failure, "profile takes a program and its arguments, as in: cacheduel profile -- "
                          "./game --level 3")) &&
           (!text_equal(option_value(options, OPTION_OUTPUT), "-") ||
            FAIL(failure, "the program keeps standard output for itself, so -o needs a file"));
}

static bool choose_caches(struct profiler *profiler, struct failure *failure) {
    bool is_known = choose_geometry(&profiler->geometry, &profiler->session.environment.topology,
                                    NULL, failure);
    for (size_t i = 0; is_known && i < profiler->geometry.level_count; i++) {
        if (profiler->geometry.levels[i].ways > MOST_WAYS) {
            return FAIL(failure,
                        "profile simulates up to %d ways, and L%u has %zu; describe other caches "
                        "with --caches",
                        MOST_WAYS, profiler->geometry.levels[i].level,
                        profiler->geometry.levels[i].ways);
        }
    }
    return is_known && (shape_lines(profiler->geometry.levels) <= MOST_INNER_LINES ||
                        FAIL(failure,
                             "profile simulates up to %d lines in the first cache; describe other "
                             "caches with --caches",
                             MOST_INNER_LINES));
}

static void warn(struct profiler *profiler, struct warning warning) {
    struct results *results = &profiler->checkpoint.results;
    *LIST_APPEND(&results->arena, results->warnings) =
        arena_text(&results->arena, warning_message(&warning).text);
}

static bool explain_empty_profile(const struct profiler *profiler,
                                  const struct simulator *simulator, struct failure *failure) {
    const struct event_channel *channel = profiler->program.channel;
    if (simulator->code.modules.count == 0) {
        return FAIL(
            failure,
            "%s was %s, so there is no profile. Build it with `cacheduel cc` or `cacheduel c++` in "
            "place of the compiler, in a fresh build folder: make CC='cacheduel cc' CXX='cacheduel "
            "c++', or CC='cacheduel cc' CXX='cacheduel c++' cmake -B traced",
            profiler->name,
            channel->saw_other_version ? "built by another version of cacheduel"
                                       : "not built for `profile`");
    }
    if (channel->frames > 0 || profiler->first_frame > 1) {
        return FAIL(
            failure,
            "%s called CD_FRAME %" PRIu64 " time%s, and so never finished frame %" PRIu64
            ". There is no profile, since what comes before the first call counts as loading",
            profiler->name, (uint64_t)channel->frames, channel->frames == 1 ? "" : "s",
            profiler->first_frame);
    }
    return FAIL(
        failure,
        "%s was linked by `cacheduel cc`, but ran no code that it compiled; clean the build first",
        profiler->name);
}

/* The frame under way counts only if no other did: as the whole run, or as the one that a crash cut
 * short. */
static bool describe_run(struct profiler *profiler, struct simulator *simulator,
                         struct failure *failure) {
    struct results *results = &profiler->checkpoint.results;
    const struct profiled_program *program = &profiler->program;
    uint64_t frame = simulator->tallies.frame;
    bool is_cut_short = simulator->tallies.counted_frames == 0 && frame == profiler->first_frame &&
                        (program->signal || program->status);
    simulator_end_frame(simulator, frame == 0 || is_cut_short);
    struct profile_result *profile =
        simulator->code.modules.count > 0 ? describe_profile(simulator, &results->arena) : NULL;
    if (!profile) {
        return explain_empty_profile(profiler, simulator, failure);
    }
    profile->program = arena_text(&results->arena, profiler->name);
    profile->exit_status =
        (size_t)(program->signal ? FIRST_SIGNAL_STATUS + program->signal : program->status);
    profile->signal =
        program->signal ? arena_text(&results->arena, describe_signal(program->signal)) : NULL;
    profile->frames = frame > 0 ? simulator->tallies.counted_frames : 0;
    profile->first_frame = frame > 0 ? profiler->first_frame : 0;
    if (is_cut_short) {
        warn(profiler, warning_with_text(WARNING_PARTIAL_FRAME, profiler->name));
    }
    if (frame == 0 && profiler->has_chosen_frames) {
        warn(profiler, warning_with_text(WARNING_NO_FRAMES, profiler->name));
    }
    warning_list warnings =
        find_profile_warnings(profile, simulator, program->channel, &results->arena);
    FOR_EACH(warning, warnings) {
        warn(profiler, *warning);
    }
    results->profile = profile;
    results->complete = true;
    return true;
}

static void say_frames_are_done(void) {
    fputs("cacheduel: the chosen frames are traced. The profile follows when the program ends, and "
          "you can end it with Ctrl-C.\n",
          stderr);
}

static enum exit_status run_program(struct profiler *profiler, const struct options *options,
                                    struct failure *failure) {
    struct simulator *simulator = must_allocate(1, sizeof *simulator);
    simulator_start(simulator, &profiler->geometry, &options->given[OPTION_LIBRARY]);
    read_events(simulator, &profiler->program, say_frames_are_done);
    bool has_profile = describe_run(profiler, simulator, failure);
    simulator_free(simulator);
    free(simulator);
    if (!has_profile) {
        if (profiler->program.signal || profiler->program.status) {
            text_append(
                failure->message, MESSAGE_SIZE, ". It %s",
                profiler->program.signal
                    ? format_word("was ended by %s", describe_signal(profiler->program.signal)).text
                    : format_word("exited with status %d", profiler->program.status).text);
        }
        return EXIT_USAGE;
    }
    struct checkpoint *checkpoint = &profiler->checkpoint;
    bool saved = checkpoint_save(checkpoint, failure);
    FILE *programs_output = set_standard_output_aside();
    if (!option_value(options, OPTION_NO_SUMMARY)) {
        putchar('\n');
        print_profile(checkpoint->results.profile);
        write_layout_starters(checkpoint->results.profile,
                              text_or(option_value(options, OPTION_OUTPUT), ""));
    }
    FOR_EACH(warning, checkpoint->results.warnings) {
        fprintf(stderr, "Warning: %s.\n", *warning);
    }
    if (programs_output) {
        fclose(programs_output);
    }
    if (!saved || checkpoint_conclude(checkpoint, options, 0, failure) != EXIT_DONE) {
        return EXIT_FAULT;
    }
    describe_failure(failure, "%s %s", profiler->name,
                     describe_ending(checkpoint->results.profile).text);
    return (enum exit_status)checkpoint->results.profile->exit_status;
}

static enum exit_status profile(struct options *options, struct failure *failure) {
    struct profiler profiler = {{.needs_no_cache_sizes = true}, {"profile"}};
    struct names words = options->operands;
    enum exit_status status = EXIT_USAGE;
    /* The program's arguments may hold anything, so they are not saved. */
    struct options saved = *options;
    saved.operands.count = 0;
    if (check_request(options, failure) &&
        parse_frames(&profiler, option_value(options, OPTION_FRAME_RANGE), failure) &&
        checkpoint_load(&profiler.checkpoint, &saved, &profiler.session, 0, failure) &&
        session_open_machine(&profiler.session, options, failure) &&
        choose_caches(&profiler, failure) &&
        checkpoint_begin(&profiler.checkpoint, &saved, &profiler.session, failure) &&
        program_start(&profiler.program, &words, profiler.first_frame, profiler.last_frame,
                      failure)) {
        profiler.name = path_basename(*words.items);
        status = run_program(&profiler, options, failure);
    }
    program_close(&profiler.program);
    checkpoint_close(&profiler.checkpoint);
    session_close(&profiler.session);
    return status;
}

const struct command profile_command = {
    "profile",
    {.group = GROUP_OWN_CODE,
     .usage = "[OPTION...] -- PROGRAM [ARGUMENT...]",
     .summary = "Find the cache misses of a whole program, by line and by field",
     .details = "First build the program with `cacheduel cc` or `cacheduel c++`. The caches are "
                "simulated. The tables go to standard error, and the exit status is the program's.",
     .example = "cacheduel profile --frames 60 -- ./game --level 3",
     .page = "your-program.md"},
    ONLY(OPTION_FRAME_RANGE) | ONLY(OPTION_LIBRARY) | ONLY(OPTION_TOPOLOGY) | ONLY(OPTION_CACHES) |
        ONLY(OPTION_OUTPUT) | ONLY(OPTION_NO_SUMMARY),
    profile,
    OPTIONS_FIRST,
};
