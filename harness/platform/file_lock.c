#include "platform/file_lock.h"

#include "platform/files.h"
#include "platform/temporary_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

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
