#include "base/digest.h"
#include "base/os/file_system.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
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

size_t file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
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

uint64_t identity_of(const char *path) {
    struct stat status = {0};
    lstat(path, &status);
    const uint64_t parts[] = {status.st_ino, status.st_nlink, (uint64_t)status.st_size,
                              (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};
    return digest_bytes(0, parts, sizeof parts);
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

/* --- Replacing. */

bool find_target(const char *path, struct path *target, unsigned *permissions) {
    struct stat status;
    if (realpath(path, target->text) && stat(target->text, &status) == 0) {
        *permissions = status.st_mode & 0777;
        return access(target->text, W_OK) == 0;
    }
    if (errno != ENOENT || !*path || lstat(path, &status) == 0) {
        return false; /* which includes a link that leads nowhere */
    }
    snprintf(target->text, sizeof target->text, "%s", path);
    mode_t mask = umask(0);
    umask(mask);
    *permissions = 0666 & ~mask;
    return true;
}

int open_to_write(const char *path, bool is_new, unsigned permissions) {
    int descriptor =
        open(path, O_WRONLY | O_CLOEXEC | (is_new ? O_CREAT | O_EXCL : 0), permissions);
    if (descriptor >= 0) {
        fchmod(descriptor, permissions);
    }
    return descriptor;
}

bool wait_for_disk(int descriptor) {
    return fsync(descriptor) == 0 || errno == EINVAL;
}

bool rename_over(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool swap_names(const char *first, const char *second) {
    const unsigned exchange = 2; /* RENAME_EXCHANGE, which glibc names only since 2.28 */
    return syscall(SYS_renameat2, AT_FDCWD, first, AT_FDCWD, second, exchange) == 0;
}

/* The holder removes the file before it lets go, so one who waited may have locked a removed file.
 */
static bool is_still_there(const struct file_lock *lock) {
    struct stat opened;
    struct stat named;
    return fstat(lock->descriptor, &opened) == 0 && stat(lock->path.text, &named) == 0 &&
           opened.st_ino == named.st_ino;
}

bool lock_file(struct file_lock *lock, bool waits) {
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

/* --- Folders. */

bool make_folder(const char *path) {
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

bool is_plain_folder(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

struct path user_cache_folder(void) {
    const char *chosen = text_or(getenv("XDG_CACHE_HOME"), NULL);
    const char *base = text_or(chosen, text_or(getenv("HOME"), NULL));
    struct path folder = {{0}};
    if (base) {
        SAY(&folder, "%s%s", base, chosen ? "" : "/.cache");
    }
    return folder;
}

/* --- Temporary files. */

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
