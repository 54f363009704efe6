#include "profile/profile.h"

#include "base/os/child.h"
#include "base/os/files.h"
#include "present/sentence.h"
#include "profile/event_reader.h"
#include "profile/figures.h"

#include <assert.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>

bool choose_frames(struct profiling *profiling, const char *text, struct failure *failure) {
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
    profiling->has_chosen_frames = text != NULL;
    profiling->first_frame = (uint64_t)from;
    profiling->last_frame = (uint64_t)to;
    return true;
}

int status_of_program(const struct profiled_program *program) {
    enum { FIRST_SIGNAL_STATUS = 128 };
    /* Windows's exceptions have large numbers, and count as SIGSEGV. */
    int signal = program->signal < 0 ? SIGSEGV : program->signal;
    return signal ? FIRST_SIGNAL_STATUS + signal : program->status;
}

void note_ending(struct profile_result *profile, const struct profiled_program *program,
                 struct arena *arena) {
    profile->exit_status = program->has_ended ? status_of_program(program) : NO_EXIT_STATUS;
    profile->signal = program->signal ? arena_text(arena, describe_signal(program->signal)) : NULL;
    profile->unfinished =
        program->has_ended ? NULL : "the program was still running when the profile was written";
}

/* A process and the copies of it that took over have one memory map, and add up to one profile. */
struct lineage {
    struct attribution attribution;
    struct time_samples samples;
    struct frame_log frames;
    bool has_whole[PROCESS_LIMIT]; /* of each process */
    bool has_lost_records, has_lost_messages;
};

static bool lacks_frame_function(const struct profiling *profiling) {
    return profiling->frame_function.name && !(profiling->program.roster->followed & HAS_FRAMES);
}

enum { STATUS_OF_MISSING_LIBRARY = 127 }; /* from Linux's loader; Windows's raises an exception */

static void say_why_nothing_was_traced(const struct profiled_program *program,
                                       struct failure *failure) {
    bool is_of_other_version = program->roster->saw_other_version;
    if (program->roster->lacks_thread_block) {
        SAY(failure,
            "had no slots of TlsAlloc left when its traced code was loaded, so there is no "
            "profile. Build the program itself with `cacheduel cc` too, or load that code sooner");
    } else if (!is_of_other_version &&
               (program->signal || program->status == STATUS_OF_MISSING_LIBRARY)) {
        SAY(failure, "failed before any traced code was loaded, so there is no profile");
    } else {
        SAY(failure,
            "was %s, so there is no profile. Build it with `cacheduel cc` or `cacheduel c++` in "
            "place of the compiler, in a fresh build folder: "
            "make CC=cacheduel-cc CXX=cacheduel-c++, or "
            "cmake -B traced -DCMAKE_C_COMPILER=cacheduel-cc -DCMAKE_CXX_COMPILER=cacheduel-c++",
            is_of_other_version ? "built by another version of cacheduel"
                                : "not built for `profile`");
    }
}

static void explain_empty_profile(const struct profiling *profiling,
                                  const struct attribution *attribution, struct failure *failure) {
    const struct profiled_program *program = &profiling->program;
    const struct event_channel *channel = program->channel;
    uint64_t frames = channel->frames;
    describe_failure(failure, "%s ", profiling->name);
    if (attribution->code.modules.count == 0) {
        say_why_nothing_was_traced(program, failure);
    } else if (lacks_frame_function(profiling)) {
        SAY(failure, "has no frames, and so no profile: %s",
            explain_lack_of_frames(&profiling->frame_function).text);
    } else if (frames > 0 || profiling->first_frame > 1) {
        SAY(failure,
            "called %s %" PRIu64 " time%s, and so never finished frame %" PRIu64
            ". There is no profile%s",
            text_or(profiling->frame_function.name, "CD_FRAME"), frames, frames == 1 ? "" : "s",
            profiling->first_frame,
            profiling->first_frame == 1
                ? ", since what comes before the first call counts as loading"
                : "");
    } else {
        SAY(failure, "was linked by `cacheduel cc`, but ran no code that it compiled; clean the "
                     "build first");
    }
    if (program->roster->count > 1) {
        SAY(failure, ". Its other processes were left out");
    }
    if (program->signal) {
        SAY(failure, ". It was ended by %s", describe_signal(program->signal));
    } else if (program->status) {
        SAY(failure, ". It exited with status %d", program->status);
    }
}

/* What a process ran before an exec counts as loading, if there are frames. */
static bool leaves_out_processes(const struct lineage *lineage,
                                 const struct process_roster *roster) {
    uint32_t first = first_ancestor(roster, followed_process(roster));
    bool found = roster->count > PROCESS_LIMIT;
    for (uint32_t i = 0; i < enrolled_count(roster); i++) {
        bool is_loading = roster->followed & HAS_FRAMES && i < first &&
                          roster->processes[i].id == roster->processes[first].id;
        found |= !lineage->has_whole[i] && !is_loading;
    }
    return found;
}

static void warn_of_processes(struct results *results, const struct lineage *lineage,
                              const struct process_roster *roster) {
    const char *program = lineage->attribution.code.modules.items->name;
    bool has_frames = roster->followed & HAS_FRAMES;
    if (leaves_out_processes(lineage, roster)) {
        ADD_TEXT(&results->arena, results->warnings,
                 "the profile is of one process of %s%s. Other traced processes were forked, "
                 "started or replaced by exec, and are left out",
                 program, has_frames ? ", the first to mark a frame" : "");
    }
    if (lineage->has_lost_records && !has_frames) {
        ADD_TEXT(&results->arena, results->warnings,
                 "%s took over from another process, and some of what it did until then is not in "
                 "the profile",
                 program);
    }
    if (lineage->has_lost_messages) {
        ADD_TEXT(&results->arena, results->warnings,
                 "%s allocated many blocks before it took over from another process, and the last "
                 "of them have no allocation site. Mark a frame before it loads its data",
                 program);
    }
}

static void warn_of_untraced_parts(struct results *results, const struct attribution *attribution,
                                   const struct profiled_program *profiled) {
    const char *program = results->profile->program;
    if (profiled->roster->saw_other_version) {
        ADD_TEXT(
            &results->arena, results->warnings,
            "a part of %s was built by another version of cacheduel, and is not traced; build it "
            "again",
            program);
    }
    if (profiled->channel->saw_too_many_threads || attribution->model.core_count == CORE_LIMIT) {
        ADD_TEXT(&results->arena, results->warnings,
                 "%s has 64 threads or more. Threads after the 64th share the caches of earlier "
                 "threads, and threads after the 512th are not traced",
                 program);
    }
}

static void warn_of_build(struct results *results, const struct attribution *attribution) {
    const char *program = results->profile->program;
    bool may_be_optimized = false;
    FOR_EACH(module, attribution->code.modules) {
        may_be_optimized |= !module->debug || was_optimized(module->debug);
        if (!module->debug) {
            ADD_TEXT(
                &results->arena, results->warnings,
                "%s has no debug information, so its lines and types are unknown; do not strip it",
                module->name);
        }
    }
    if (!may_be_optimized) {
        ADD_TEXT(
            &results->arena, results->warnings,
            "%s was built without optimisation, so it makes accesses that a release would not, "
            "and library code is not inlined; add -O2",
            program);
    }
    size_t untraced = results->profile->untraced.function_count;
    if (untraced > 0) {
        ADD_TEXT(
            &results->arena, results->warnings,
            "`cacheduel cc` did not compile %s function%s in %s, so their misses are not in the "
            "profile. If they are your own, build all the object files and static libraries again",
            format_count((double)untraced).text, untraced == 1 ? "" : "s", program);
    }
    FOR_EACH(group, attribution->tallies.groups[BY_FUNCTION]) {
        const struct code_place *place = (*group)->example.place;
        if (place->path && !place->is_library && file_change_time(place->path) > place->built) {
            ADD_TEXT(&results->arena, results->warnings,
                     "%s has changed since the program was built, so the profile is of its earlier "
                     "text; build the program again",
                     place->file);
            break;
        }
    }
}

/* The frame under way counts only if no other did: as the whole run, or as the one that a crash cut
 * short. */
static bool describe_run(struct profiling *profiling, struct lineage *lineage,
                         struct results *results) {
    struct attribution *attribution = &lineage->attribution;
    const struct profiled_program *program = &profiling->program;
    uint64_t frame = attribution->tallies.frame;
    bool is_cut_short = attribution->tallies.counted_frames == 0 &&
                        frame == profiling->first_frame && status_of_program(program) != 0;
    uint64_t sums[COUNT_KINDS];
    attribution_end_frame(attribution, frame == 0 || is_cut_short, sums);
    if (is_cut_short) {
        log_frame(&lineage->frames, (struct frame_ending){frame, .was_traced = true, sums});
    }
    struct profile_result *profile =
        attribution->code.modules.count > 0
            ? describe_profile(attribution, &lineage->frames, &lineage->samples, results->probe,
                               &results->arena)
            : NULL;
    if (!profile) {
        return false;
    }
    profile->program = arena_text(&results->arena, profiling->name);
    note_ending(profile, program, &results->arena);
    profile->frames = frame > 0 ? attribution->tallies.counted_frames : 0;
    profile->first_frame = frame > 0 ? profiling->first_frame : 0;
    for (size_t i = 0; i < size_min(program->channel->ring_count, CORE_LIMIT); i++) {
        const char *name = program->channel->rings[i].name;
        *LIST_APPEND(&results->arena, profile->thread_names) =
            arena_text(&results->arena,
                       format_word("%.*s", (int)sizeof program->channel->rings->name, name).text);
    }
    profile->untraced =
        describe_untraced_code(&lineage->samples, &attribution->code, frame > 0, &results->arena);
    results->profile = profile;
    results->complete = true;
    if (is_cut_short) {
        ADD_TEXT(
            &results->arena, results->warnings,
            "%s ended before it had finished a counted frame, so the figures are for a part of one",
            profiling->name);
    }
    if (frame == 0 && profiling->has_chosen_frames) {
        ADD_TEXT(&results->arena, results->warnings,
                 "%s never called CD_FRAME of <cacheduel/profile.h>, so --frames had no effect. "
                 "Or name the function that ends a frame, with --frame-function",
                 profiling->name);
    }
    warn_of_processes(results, lineage, program->roster);
    warn_of_untraced_parts(results, attribution, program);
    warn_of_build(results, attribution);
    if (profiling->wanted_models) {
        profiling->models =
            model_structs(attribution, profile, profiling->wanted_models, &results->arena);
    }
    return true;
}

struct following {
    struct lineage *lineages[PROCESS_LIMIT]; /* by their first process */
    bool was_read[PROCESS_LIMIT];
};

/* What its ancestors did comes first. */
static struct lineage *read_process(struct profiling *profiling, struct following *following,
                                    uint32_t process) {
    struct profiled_program *program = &profiling->program;
    uint32_t parent = parent_process(program->roster, process);
    if (parent != process && !following->was_read[parent]) {
        read_process(profiling, following, parent);
    }
    struct lineage **place = &following->lineages[first_ancestor(program->roster, process)];
    if (!*place) {
        *place = must_allocate(1, sizeof **place);
        attribution_start(&(*place)->attribution, &profiling->geometry, profiling->libraries);
        (*place)->frames =
            (struct frame_log){&(*place)->attribution.arena, profiling->has_chosen_frames};
    }
    struct lineage *lineage = *place;
    read_events(&lineage->attribution, program, process, &lineage->samples, &lineage->frames,
                &profiling->frame_function);
    lineage->has_whole[process] =
        process == followed_process(program->roster) || !process_is_running(program, process);
    lineage->has_lost_records |= program->channel->has_lost_records;
    lineage->has_lost_messages |= program->channel->has_lost_messages;
    following->was_read[process] = true;
    return lineage;
}

bool follow_program(struct profiling *profiling, struct results *results, struct failure *failure) {
    struct process_roster *roster = profiling->program.roster;
    assert(roster);
    struct following following = {0};
    struct lineage *lineage = NULL;
    for (uint32_t process = 0; !lineage || process != followed_process(roster);) {
        process = followed_process(roster);
        lineage = read_process(profiling, &following, process);
    }
    roster->is_closed = true;
    const struct failure *fault = &profiling->frame_function.fault;
    bool has_profile = !*fault->text && !lacks_frame_function(profiling) &&
                       describe_run(profiling, lineage, results);
    if (*fault->text) {
        *failure = *fault;
    } else if (!has_profile) {
        explain_empty_profile(profiling, &lineage->attribution, failure);
    }
    for (size_t i = 0; i < PROCESS_LIMIT; i++) {
        if (following.lineages[i]) {
            time_samples_free(&following.lineages[i]->samples);
            attribution_free(&following.lineages[i]->attribution);
            free(following.lineages[i]);
        }
    }
    return has_profile;
}
