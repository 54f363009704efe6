#include "base/os/files.h"

#include "base/arena.h"
#include "base/digest.h"
#include "base/storage.h"
#include "base/text.h"

#include <assert.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

_Static_assert(PATH_SIZE >= PATH_MAX, "realpath writes into a struct path");

struct path path_resolve(struct path path) {
    struct path resolved;
    return realpath(path.text, resolved.text) ? resolved : path;
}

/* The file that `path` leads to, and the permissions for its replacement. False if it may not be
 * written. */
static bool find_target(const char *path, struct path *target, mode_t *mode) {
    struct stat status;
    if (realpath(path, target->text) && stat(target->text, &status) == 0) {
        *mode = status.st_mode & 0777;
        return access(target->text, W_OK) == 0;
    }
    if (errno != ENOENT || !*path || lstat(path, &status) == 0) {
        return false; /* which includes a link that leads nowhere */
    }
    snprintf(target->text, sizeof target->text, "%s", path);
    mode_t mask = umask(0);
    umask(mask);
    *mode = 0666 & ~mask;
    return true;
}

/* FOLDER/.NAME.ENDING */
static struct path hidden_path_beside(const char *path, const char *ending) {
    struct path hidden = {{0}};
    const char *name = path_basename(path);
    SAY(&hidden, "%.*s.%s.%s", (int)(name - path), path, name, ending);
    return hidden;
}

bool write_at(int descriptor, size_t offset, const char *content, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(descriptor, content + done, size - done, (off_t)(offset + done));
        if (written < 0) {
            return false;
        }
        done += (size_t)written;
    }
    return true;
}

/* Waits for the disk, if all has been `written` so far, and closes the file either way. */
static bool sync_and_close(int descriptor, bool written) {
    int error = written && (fsync(descriptor) == 0 || errno == EINVAL) ? 0 : errno;
    if (close(descriptor) != 0 && !error) {
        error = errno;
    }
    errno = error;
    return !error;
}

enum file_kind file_kind_of(const char *path) {
    struct stat status;
    struct stat null;
    if (stat(path, &status) != 0) {
        return FILE_ABSENT;
    }
    if (S_ISREG(status.st_mode)) {
        return status.st_size > 0 ? FILE_WITH_CONTENT : FILE_EMPTY;
    }
    return S_ISCHR(status.st_mode) && stat("/dev/null", &null) == 0 &&
                   null.st_rdev == status.st_rdev
               ? FILE_DISCARDS
               : FILE_SPECIAL;
}

/* A new file beside the one that it will replace. */
struct temporary_file {
    struct path target;
    char path[PATH_SIZE + 16];
    int descriptor;
};

static bool open_temporary(struct temporary_file *temporary, const char *path) {
    mode_t mode = 0;
    if (!find_target(path, &temporary->target, &mode)) {
        return false;
    }
    snprintf(temporary->path, sizeof temporary->path, "%s.XXXXXX", temporary->target.text);
    temporary->descriptor = mkstemp(temporary->path);
    if (temporary->descriptor >= 0) {
        fchmod(temporary->descriptor, mode);
    }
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
    unlink(temporary.path);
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
        rename(temporary.path, temporary.target.text) == 0) {
        return true;
    }
    describe_failure(failure, "cannot write %s: %s", path, strerror(errno));
    unlink(temporary.path);
    return false;
}

char *file_read(const char *path, size_t *size, struct failure *failure) {
    FILE *stream = fopen(path, "rb");
    struct buffer content = {0};
    for (size_t got = BUFSIZ; stream && got == BUFSIZ; content.used -= BUFSIZ - got) {
        got = fread(buffer_append(&content, BUFSIZ), 1, BUFSIZ, stream);
    }
    char *text = NULL;
    if (stream && !ferror(stream)) {
        *size = content.used;
        text = memcpy(must_allocate(*size + 1, 1), content.data, *size);
    } else {
        describe_failure(failure, "cannot read %s: %s", path, strerror(errno));
    }
    if (stream) {
        fclose(stream);
    }
    buffer_free(&content);
    return text;
}

bool file_back_up(const char *path, struct path *copy, struct failure *failure) {
    size_t size = 0;
    char *content = file_read(path, &size, failure);
    mode_t mode = 0;
    if (!content) {
        return false;
    }
    int descriptor = -1;
    errno = find_target(path, &(struct path){{0}}, &mode) ? EEXIST : errno;
    for (unsigned number = 1; descriptor < 0 && errno == EEXIST; number++) {
        snprintf(copy->text, PATH_SIZE, "%s.%u.bak", path, number);
        descriptor = open(copy->text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    bool copied =
        (descriptor >= 0 && sync_and_close(descriptor, write_at(descriptor, 0, content, size))) ||
        FAIL(failure, "cannot keep a copy of %s: %s", path, strerror(errno));
    if (!copied && descriptor >= 0) {
        unlink(copy->text);
    }
    free(content);
    return copied;
}

size_t file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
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

static const char *start_temporary_name(struct path *path) {
    const char *folder = text_or(getenv("TMPDIR"), "/tmp");
    snprintf(path->text, sizeof path->text, "%s/cacheduel-XXXXXX", folder);
    return folder;
}

bool allows_programs(const char *path) {
    struct statvfs system;
    return statvfs(path, &system) != 0 || !(system.f_flag & ST_NOEXEC);
}

bool make_temporary_library(struct path *path, struct failure *failure) {
    const char *folder = start_temporary_name(path);
    if (!allows_programs(folder)) {
        return FAIL(failure,
                    "%s is mounted noexec, so code that is compiled there cannot be loaded; set "
                    "TMPDIR to another folder",
                    folder);
    }
    int descriptor = mkstemp(path->text);
    return (descriptor >= 0 && close(descriptor) == 0) ||
           FAIL(failure, "cannot make a file in %s: %s; set TMPDIR", folder, strerror(errno));
}

struct path keep_open(const char *path) {
    struct path kept;
    snprintf(kept.text, sizeof kept.text, "/proc/self/fd/%d", open(path, O_RDONLY));
    return kept;
}

bool keep_in_memory(const char *content, size_t size, struct path *path, struct failure *failure) {
    int descriptor = memfd_create("cacheduel", 0);
    snprintf(path->text, sizeof path->text, "/proc/self/fd/%d", descriptor);
    return (descriptor >= 0 && write_at(descriptor, 0, content, size)) ||
           FAIL(failure, "cannot make a temporary file: %s", strerror(errno));
}

const void *file_map(const char *path) {
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    void *pages = fstat(descriptor, &status) == 0 ? mmap(NULL, (size_t)status.st_size, PROT_READ,
                                                         MAP_SHARED | MAP_POPULATE, descriptor, 0)
                                                  : MAP_FAILED;
    close(descriptor);
    return pages == MAP_FAILED ? NULL : pages;
}

bool make_folders(const char *path, struct failure *failure) {
    for (size_t length = 1; length <= strlen(path); length++) {
        if (path[length] == '/' || path[length] == '\0') {
            char folder[PATH_MAX];
            snprintf(folder, sizeof folder, "%.*s", (int)length, path);
            if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
                return FAIL(failure, "cannot make the folder %s: %s", folder, strerror(errno));
            }
        }
    }
    return true;
}

bool user_cache_file(const char *name, struct path *path) {
    const char *chosen = text_or(getenv("XDG_CACHE_HOME"), NULL);
    const char *base = text_or(chosen, text_or(getenv("HOME"), NULL));
    *path = (struct path){{0}};
    SAY(path, "%s%s/cacheduel", text_or(base, ""), chosen ? "" : "/.cache");
    bool made = base && make_folders(path->text, &(struct failure){{0}});
    SAY(path, "/%s", name);
    return made;
}

static double in_seconds(struct timespec time) {
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

double file_change_time(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? in_seconds(status.st_mtim) : NAN;
}

double file_status_time(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? in_seconds(status.st_ctim) : NAN;
}

static bool is_folder(const struct dirent *entry, const char *path) {
    struct stat status;
    return entry->d_type == DT_DIR ||
           (entry->d_type == DT_UNKNOWN && lstat(path, &status) == 0 && S_ISDIR(status.st_mode));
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
            if (!is_folder(entry, path)) {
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

bool newest_file(const char *pattern, char *path, size_t size) {
    glob_t matches;
    if (glob(pattern, 0, NULL, &matches) != 0) {
        return false;
    }
    double newest = -1;
    for (size_t i = 0; i < matches.gl_pathc; i++) {
        double changed = file_change_time(matches.gl_pathv[i]);
        if (changed >= newest) {
            newest = changed;
            snprintf(path, size, "%s", matches.gl_pathv[i]);
        }
    }
    globfree(&matches);
    return newest >= 0;
}

/* The holder removes the file before it lets go, so one who waited may have locked a removed file.
 */
static bool is_still_there(const struct file_lock *lock) {
    struct stat opened;
    struct stat named;
    return fstat(lock->descriptor, &opened) == 0 && stat(lock->path.text, &named) == 0 &&
           opened.st_ino == named.st_ino;
}

bool file_lock_take(struct file_lock *lock, const char *path, bool waits) {
    enum file_kind kind = file_kind_of(path);
    struct path target;
    if (lock->held || kind == FILE_DISCARDS || kind == FILE_SPECIAL ||
        !find_target(path, &target, &(mode_t){0})) {
        return true;
    }
    lock->path = hidden_path_beside(target.text, "lock");
    while ((lock->descriptor =
                open(lock->path.text, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666)) >= 0) {
        struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        int error = fcntl(lock->descriptor, waits ? F_SETLKW : F_SETLK, &whole) == 0 ? 0 : errno;
        bool is_taken = error == EACCES || error == EAGAIN;
        /* On a file system without locks, the file is kept only to be removed. */
        lock->held = error ? !is_taken && error != EINTR : is_still_there(lock);
        if (lock->held) {
            break;
        }
        close(lock->descriptor);
        if (is_taken) {
            return false;
        }
    }
    return true;
}

void file_lock_release(struct file_lock *lock) {
    if (lock->held) {
        unlink(lock->path.text);
        close(lock->descriptor);
    }
    lock->held = false;
}

/* RENAME_EXCHANGE, which the C library names only since glibc 2.28. */
enum { SWAP_NAMES = 2 };

static uint64_t identity_of(const char *path) {
    struct stat status = {0};
    lstat(path, &status);
    const uint64_t parts[] = {status.st_ino, status.st_nlink, (uint64_t)status.st_size,
                              (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};
    return digest_bytes(0, parts, sizeof parts);
}

static bool update_spare(struct growing_file *file, mode_t mode, const char *content,
                         size_t bytes) {
    const char *path = file->spare_path.text;
    size_t kept = identity_of(path) == file->spare.identity ? file->spare.text_bytes : 0;
    assert(kept <= bytes);
    if (kept == 0) {
        unlink(path);
    }
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | (kept ? 0 : O_CREAT | O_EXCL), mode);
    if (descriptor < 0) {
        return false;
    }
    fchmod(descriptor, mode);
    return sync_and_close(descriptor, write_at(descriptor, kept, content + kept, bytes - kept));
}

/* A file system that cannot swap names, or a file that is not there yet, leaves no spare. */
static bool swap_copies(struct growing_file *file, const char *target, size_t text_bytes) {
    const char *spare = file->spare_path.text;
    struct file_copy updated = {text_bytes, identity_of(spare)};
    if (syscall(SYS_renameat2, AT_FDCWD, spare, AT_FDCWD, target, SWAP_NAMES) != 0 &&
        rename(spare, target) != 0) {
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
    mode_t mode = 0;
    if (find_target(path, &target, &mode)) {
        /* Always the same name, so that a resumed run removes what a killed one left. */
        file->spare_path = hidden_path_beside(target.text, "spare");
        if (update_spare(file, mode, content, bytes) &&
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
        unlink(file->spare_path.text);
    }
    *file = (struct growing_file){0};
}
