#include "analyze/instruction_counts.h"

#include "analyze/counted_run.h"
#include "input/recording.h"
#include "machine/build.h"
#include "platform/module.h"

/* Callgrind is slow, and a few long frames tell as much as many. */
enum { LONG_FRAME_ACCESSES = 250000, MOST_LONG_FRAMES = 4 };

static size_t stride_for(const struct cache_result *cache) {
    return cache->accesses_per_frame > LONG_FRAME_ACCESSES
               ? divide_up(cache->frames, MOST_LONG_FRAMES)
               : 1;
}

static void add_option(struct command_line *line, const char *flag, const char *value) {
    char option[PATH_SIZE] = "";
    text_append(option, sizeof option, "%s=%s", flag, value);
    command_line_add(line, option);
}

/* The second copy of this program is given all that makes its catalog the same. */
static int run_under_callgrind(const char *folder, const struct recording *recording) {
    struct command_line line = {0};
    callgrind_start_line(&line, folder);
    command_line_add(&line, program_path().text);
    command_line_add(&line, COUNTING_COMMAND);
    for (size_t i = 0; catalog_plugin(i); i++) {
        const struct library *library = catalog_plugin(i)->library;
        if (i == 0 || library != catalog_plugin(i - 1)->library) {
            add_option(&line, "--add", library->file);
        }
    }
    if (recording) {
        add_option(&line, "--trace", recording->path);
    }
    if (recording && recording->columns) {
        add_option(&line, "--columns", recording->columns);
    }
    add_option(&line, "--output", folder);
    int status = child_run_program(command_line_end(&line));
    command_line_free(&line);
    return status;
}

static bool write_requests(const char *folder, const struct analyzed_entry *entries, size_t count) {
    struct counting_request *requests = must_allocate(count, sizeof *requests);
    for (size_t i = 0; i < count; i++) {
        const struct duel *duel = entries[i].duel;
        const struct cache_result *cache = entries[i].cache;
        requests[i] = (struct counting_request){
            .run = duel->request,
            .variant = index_of_variant(entries[i].variant),
            .warm_up_frames = cache->warm_up_frames,
            .frames = cache->frames,
            .stride = stride_for(cache),
            .processes = processes_that_fit(&duel->request, &duel->trial)};
    }
    bool written = file_replace(requests_in(folder).text, (const char *)requests,
                                count * sizeof *requests, &(struct failure){{0}});
    free(requests);
    return written;
}

static void read_replies(const char *folder, const struct analyzed_entry *entries, size_t count) {
    size_t size = 0;
    struct counting_reply *replies =
        (void *)file_read(replies_in(folder).text, &size, &(struct failure){{0}});
    for (size_t i = 0; replies && i < size_min(count, size / sizeof *replies); i++) {
        struct cache_result *cache = entries[i].cache;
        struct instruction_counts counts = replies[i].counts;
        double frames = (double)divide_up(cache->frames, stride_for(cache));
        if (replies[i].counted) {
            cache->instructions_per_frame = round_figure((double)counts.instructions / frames);
            cache->mispredictions_per_frame = round_figure((double)counts.mispredictions / frames);
            cache->atomics_per_frame = round_figure((double)counts.atomics / frames);
        }
    }
    free(replies);
}

/* Returns why those that are left without counts have none. */
static enum reason_code try_counting(const struct analyzed_entry *entries, size_t count) {
    const struct recording *recording = entries->duel->trial.recording;
    struct path folder;
    if (*this_build.sanitizer) {
        return REASON_SANITIZED_BUILD;
    }
    if (recording && file_kind_of(recording->path) != FILE_WITH_CONTENT) {
        return REASON_PIPED_RECORDING;
    }
    if (!make_temporary_folder(&folder, &(struct failure){{0}})) {
        return REASON_NO_TEMPORARY_FOLDER;
    }
    enum reason_code reason = REASON_NO_TEMPORARY_FOLDER;
    if (write_requests(folder.text, entries, count)) {
        bool found = run_under_callgrind(folder.text, recording) != PROGRAM_NOT_FOUND;
        reason = found ? REASON_CALLGRIND_FAILED : REASON_NO_VALGRIND;
        read_replies(folder.text, entries, count);
    }
    remove_temporary_folder(folder.text);
    return reason;
}

void count_instructions(const struct analyzed_entry *entries, size_t count) {
    enum reason_code reason = count > 0 ? try_counting(entries, count) : REASON_NONE;
    for (size_t i = 0; i < count; i++) {
        struct cache_result *cache = entries[i].cache;
        cache->unmeasured.instructions =
            cache->instructions_per_frame > 0 ? NULL : reason_plain_message(reason);
    }
}
