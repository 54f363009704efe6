#include "base/os/files.h"

#include "base/arena.h"
#include "base/digest.h"
#include "base/os/conventions.h"
#include "base/os/file_system.h"
#include "base/storage.h"
#include "base/text.h"

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* --- Reading. */

char *stream_read(FILE *stream, size_t *size) {
    struct buffer content = {0};
    for (size_t got = BUFSIZ; got == BUFSIZ; content.used -= BUFSIZ - got) {
        got = fread(buffer_append(&content, BUFSIZ), 1, BUFSIZ, stream);
    }
    char *text = NULL;
    if (!ferror(stream)) {
        *size = content.used;
        text = memcpy(must_allocate(*size + 1, 1), content.data, *size);
    }
    buffer_free(&content);
    return text;
}

char *file_read(const char *path, size_t *size, struct failure *failure) {
    FILE *stream = fopen(path, "rb");
    char *text = stream ? stream_read(stream, size) : NULL;
    if (!text) {
        describe_failure(failure, "cannot read %s: %s", path, strerror(errno));
    }
    if (stream) {
        fclose(stream);
    }
    return text;
}

uint64_t file_digest(const char *path) {
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        return 0;
    }
    uint64_t digest = 0;
    char block[16384];
    for (size_t size; (size = fread(block, 1, sizeof block, stream)) > 0;) {
        digest = digest_bytes(digest, block, size);
    }
    fclose(stream);
    return digest;
}

/* --- Replacing. */

struct path hidden_path_beside(const char *path, const char *ending) {
    struct path hidden = {{0}};
    const char *name = path_basename(path);
    SAY(&hidden, "%.*s.%s.%s", (int)(name - path), path, name, ending);
    return hidden;
}

bool write_at(int descriptor, size_t offset, const char *content, size_t size) {
    const size_t most_at_once = 1 << 30;
    bool is_going = lseek(descriptor, (off_t)offset, SEEK_SET) >= 0;
    for (size_t done = 0; is_going && done < size;) {
        ssize_t written =
            write(descriptor, content + done, (unsigned)size_min(size - done, most_at_once));
        is_going = written >= 0;
        done += (size_t)written;
    }
    return is_going;
}

/* Waits for the disk, if all has been `written` so far, and closes the file either way. */
static bool sync_and_close(int descriptor, bool written) {
    int error = written && wait_for_disk(descriptor) ? 0 : errno;
    if (close(descriptor) != 0 && !error) {
        error = errno;
    }
    errno = error;
    return !error;
}

/* The first of PATH.1.ENDING, PATH.2.ENDING and so on that does not exist. */
static int open_numbered(const char *path, const char *ending, unsigned permissions,
                         struct path *opened) {
    int descriptor = -1;
    errno = EEXIST;
    for (unsigned number = 1; descriptor < 0 && errno == EEXIST; number++) {
        *opened->text = '\0';
        SAY(opened, "%s.%u.%s", path, number, ending);
        descriptor = open_to_write(opened->text, true, permissions);
    }
    return descriptor;
}

/* A new file beside the one that it will replace. */
struct temporary_file {
    struct path target, path;
    int descriptor;
};

static bool open_temporary(struct temporary_file *temporary, const char *path) {
    unsigned permissions = 0;
    temporary->descriptor =
        find_target(path, &temporary->target, &permissions)
            ? open_numbered(temporary->target.text, "new", permissions, &temporary->path)
            : -1;
    return temporary->descriptor >= 0;
}

bool file_can_replace(const char *path, struct failure *failure) {
    enum file_kind kind = file_kind_of(path);
    if (kind == FILE_SPECIAL) {
        return FAIL(failure, "cannot write %s: it is not a regular file", path);
    }
    if (kind == FILE_DISCARDS) {
        return true;
    }
    struct temporary_file temporary;
    if (!open_temporary(&temporary, path)) {
        return FAIL(failure, "cannot write %s: %s", path, strerror(errno));
    }
    close(temporary.descriptor);
    remove(temporary.path.text);
    return true;
}

bool file_replace(const char *path, const char *content, size_t size, struct failure *failure) {
    enum file_kind kind = file_kind_of(path);
    if (kind == FILE_DISCARDS || kind == FILE_SPECIAL) {
        return file_can_replace(path, failure);
    }
    struct temporary_file temporary;
    if (!open_temporary(&temporary, path)) {
        return FAIL(failure, "cannot write %s: %s", path, strerror(errno));
    }
    if (sync_and_close(temporary.descriptor, write_at(temporary.descriptor, 0, content, size)) &&
        rename_over(temporary.path.text, temporary.target.text)) {
        return true;
    }
    describe_failure(failure, "cannot write %s: %s", path, strerror(errno));
    remove(temporary.path.text);
    return false;
}

bool file_back_up(const char *path, struct path *copy, struct failure *failure) {
    size_t size = 0;
    char *content = file_read(path, &size, failure);
    if (!content) {
        return false;
    }
    unsigned permissions = 0;
    int descriptor = find_target(path, &(struct path){{0}}, &permissions)
                         ? open_numbered(path, "bak", permissions, copy)
                         : -1;
    bool copied =
        (descriptor >= 0 && sync_and_close(descriptor, write_at(descriptor, 0, content, size))) ||
        FAIL(failure, "cannot keep a copy of %s: %s", path, strerror(errno));
    if (!copied && descriptor >= 0) {
        remove(copy->text);
    }
    free(content);
    return copied;
}

bool file_lock_take(struct file_lock *lock, const char *path, bool waits) {
    enum file_kind kind = file_kind_of(path);
    struct path target;
    if (lock->held || kind == FILE_DISCARDS || kind == FILE_SPECIAL ||
        !find_target(path, &target, &(unsigned){0})) {
        return true;
    }
    lock->path = hidden_path_beside(target.text, "lock");
    return lock_file(lock, waits);
}

/* --- Growing. */

static bool update_spare(struct growing_file *file, unsigned permissions, const char *content,
                         size_t bytes) {
    const char *path = file->spare_path.text;
    size_t kept = identity_of(path) == file->spare.identity ? file->spare.text_bytes : 0;
    assert(kept <= bytes);
    if (kept == 0) {
        remove(path);
    }
    int descriptor = open_to_write(path, kept == 0, permissions);
    return descriptor >= 0 &&
           sync_and_close(descriptor, write_at(descriptor, kept, content + kept, bytes - kept));
}

/* A file system that cannot swap names, or a file that is not there yet, leaves no spare. */
static bool swap_copies(struct growing_file *file, const char *target, size_t text_bytes) {
    const char *spare = file->spare_path.text;
    struct file_copy updated = {text_bytes, identity_of(spare)};
    if (!swap_names(spare, target) && !rename_over(spare, target)) {
        return false;
    }
    file->spare = file->visible;
    file->visible = updated;
    return true;
}

bool growing_file_update(struct growing_file *file, const char *path, const char *content,
                         size_t bytes, size_t ending_bytes, struct failure *failure) {
    enum file_kind kind = file_kind_of(path);
    if (kind == FILE_DISCARDS || kind == FILE_SPECIAL) {
        return file_can_replace(path, failure);
    }
    struct path target;
    unsigned permissions = 0;
    if (find_target(path, &target, &permissions)) {
        /* Always the same name, so that a resumed run removes what a killed one left. */
        file->spare_path = hidden_path_beside(target.text, "spare");
        if (update_spare(file, permissions, content, bytes) &&
            swap_copies(file, target.text, bytes - ending_bytes)) {
            return true;
        }
    }
    describe_failure(failure, "cannot write %s: %s", path, strerror(errno));
    growing_file_close(file);
    return false;
}

void growing_file_close(struct growing_file *file) {
    if (*file->spare_path.text) {
        remove(file->spare_path.text);
    }
    *file = (struct growing_file){0};
}

/* --- Folders. */

bool make_folders(const char *path, struct failure *failure) {
    for (size_t length = 1; length <= strlen(path); length++) {
        struct path folder = {{0}};
        SAY(&folder, "%.*s", (int)length, path);
        if (strchr(PATH_SEPARATORS, path[length]) && !make_folder(folder.text)) {
            return FAIL(failure, "cannot make the folder %s: %s", folder.text, strerror(errno));
        }
    }
    return true;
}

bool user_cache_file(const char *name, struct path *path) {
    *path = user_cache_folder();
    bool has_folder = *path->text;
    SAY(path, "/cacheduel");
    bool made = has_folder && make_folders(path->text, &(struct failure){{0}});
    SAY(path, "/%s", name);
    return made;
}

void for_each_file(const char *folder, bool (*visit)(void *context, const char *path),
                   void *context) {
    struct arena arena = {0};
    text_list queue = {0};
    *LIST_APPEND(&arena, queue) = folder;
    bool going = true;
    for (size_t i = 0; going && i < queue.count; i++) {
        DIR *listing = opendir(queue.items[i]);
        for (const struct dirent *entry; going && listing && (entry = readdir(listing));) {
            const char *path = arena_format(&arena, "%s/%s", queue.items[i], entry->d_name);
            if (!is_plain_folder(path)) {
                going = visit(context, path);
            } else if (*entry->d_name != '.') {
                *LIST_APPEND(&arena, queue) = path;
            }
        }
        if (listing) {
            closedir(listing);
        }
    }
    arena_free(&arena);
}

bool newest_file(const char *folder, const char *start, const char *ending, struct path *newest) {
    double latest = -1;
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct path path = {{0}};
        SAY(&path, "%s/%s", folder, entry->d_name);
        double changed = file_change_time(path.text);
        if (text_starts_with(entry->d_name, start) && path_ends_in(path.text, ending) &&
            (changed > latest || (changed == latest && strcmp(path.text, newest->text) > 0))) {
            latest = changed;
            *newest = path;
        }
    }
    if (listing) {
        closedir(listing);
    }
    return latest >= 0;
}
