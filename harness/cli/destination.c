#include "cli/destination.h"

#include "common/text.h"
#include "platform/streams.h"
#include "results/json_file.h"
#include "results/reader.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <time.h>

static void wait_for_other_writer(struct destination *destination) {
    const char *path = destination->path.text;
    if (!file_lock_take(&destination->lock, path, false)) {
        fprintf(stderr, "Waiting for another cacheduel, which is writing %s\n", path);
        file_lock_take(&destination->lock, path, true);
    }
}

static bool check_unpacked(const char *path, struct failure *failure) {
    return !json_file_is_packed(path) ||
           FAIL(failure,
                "%s is compressed, and cacheduel writes only plain files; unpack it with `xz -dk`",
                path);
}

bool destination_load(struct destination *destination, struct results *results,
                      struct failure *failure) {
    const char *path = destination->path.text;
    wait_for_other_writer(destination);
    return results_load(results, path, failure) && file_can_replace(path, failure) &&
           check_unpacked(path, failure);
}

static bool choose_default_path(struct destination *destination, const char *command,
                                struct failure *failure) {
    if (!make_folders(DEFAULT_FOLDER, failure)) {
        return FAIL(failure, "%s; name another file with -o", failure->message);
    }
    char *path = destination->path.text;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime(&(time_t){time(NULL)}));
    snprintf(path, PATH_SIZE, DEFAULT_FOLDER "/%s-%s.json", command, stamp);
    for (unsigned copy = 2;
         file_kind_of(path) != FILE_ABSENT || !file_lock_take(&destination->lock, path, false);
         copy++) {
        snprintf(path, PATH_SIZE, DEFAULT_FOLDER "/%s-%s-%u.json", command, stamp, copy);
    }
    return true;
}

static bool make_folder_of(const char *path, struct failure *failure) {
    struct path folder = {{0}};
    text_append(folder.text, PATH_SIZE, "%.*s", (int)(path_basename(path) - path), path);
    if (!*path_basename(path)) {
        return FAIL(failure, "cannot write %s: it names a folder, and not a file in it", path);
    }
    if (text_starts_with(path, "~/") && file_kind_of("~") == FILE_ABSENT) {
        return FAIL(failure, "cannot write %s: the shell did not expand the ~; write $HOME", path);
    }
    return make_folders(folder.text, failure);
}

bool destination_open(struct destination *destination, const char *command,
                      struct failure *failure) {
    const char *path = destination->path.text;
    if (text_equal(path, "-")) {
        destination->standard_output = set_standard_output_aside();
        return destination->standard_output ||
               FAIL(failure, "cannot write to standard output: %s", strerror(errno));
    }
    if (!(*path ? make_folder_of(path, failure)
                : choose_default_path(destination, command, failure)) ||
        !file_can_replace(path, failure)) {
        return false;
    }
    wait_for_other_writer(destination);
    if (file_kind_of(path) != FILE_WITH_CONTENT) {
        return true;
    }
    struct results old;
    bool holds_results = results_load(&old, path, failure) && check_unpacked(path, failure);
    destination->needs_backup = old.duels.count > 0 || old.probe || old.profile;
    results_free(&old);
    return holds_results || FAIL(failure, "refusing to overwrite it: %s", failure->message);
}

static void tell_of_backup(const struct destination *destination) {
    fprintf(stderr, "The earlier results in %s are kept as %s\n", destination->path.text,
            destination->backup.text);
}

bool destination_save(struct destination *destination, const struct results *results,
                      struct failure *failure) {
    results_appender_close(&destination->appender);
    if (destination->needs_backup) {
        struct path backup;
        if (!file_back_up(destination->path.text, &backup, failure)) {
            return false;
        }
        destination->needs_backup = false;
        destination->backup = backup;
        tell_of_backup(destination);
    }
    return destination->standard_output || results_save(results, destination->path.text, failure);
}

bool destination_append(struct destination *destination, const struct results *results,
                        struct failure *failure) {
    assert(!destination->needs_backup);
    if (destination->standard_output ||
        results_append(&destination->appender, results, destination->path.text, failure)) {
        return true;
    }
    results_appender_close(&destination->appender);
    return false;
}

bool destination_finish(struct destination *destination, const struct results *results,
                        struct failure *failure) {
    /* Again, since the first time has scrolled away. */
    if (*destination->backup.text && results->duels.count > 1) {
        tell_of_backup(destination);
    }
    return !destination->standard_output || results_print(results, destination->standard_output) ||
           FAIL(failure, "cannot write to standard output: %s", strerror(errno));
}

const char *destination_name(const struct destination *destination) {
    return destination->standard_output ? "FILE" : destination->path.text;
}

void destination_close(struct destination *destination) {
    results_appender_close(&destination->appender);
    file_lock_release(&destination->lock);
    if (destination->standard_output) {
        fclose(destination->standard_output);
    }
}
