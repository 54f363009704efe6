#include "platform/growing_file.h"

#include "common/digest.h"
#include "platform/temporary_file.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* RENAME_EXCHANGE, which the C library names only since glibc 2.28. */
enum { SWAP_NAMES = 2 };

static uint64_t identity_of(const char *path) {
    struct stat status = {0};
    lstat(path, &status);
    const uint64_t parts[] = {status.st_ino, status.st_nlink, (uint64_t)status.st_size,
                              (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};
    return digest_bytes(0, parts, sizeof parts);
}

static bool update_spare(struct growing_file *file, mode_t mode, const char *text,
                         size_t text_bytes, const char *ending) {
    const char *path = file->spare_path.text;
    size_t kept = identity_of(path) == file->spare.identity ? file->spare.text_bytes : 0;
    assert(kept <= text_bytes);
    if (kept == 0) {
        unlink(path);
    }
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | (kept ? 0 : O_CREAT | O_EXCL), mode);
    if (descriptor < 0) {
        return false;
    }
    fchmod(descriptor, mode);
    return sync_and_close(descriptor, write_at(descriptor, kept, text + kept, text_bytes - kept) &&
                                          write_at(descriptor, text_bytes, ending, strlen(ending)));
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

bool growing_file_update(struct growing_file *file, const char *path, const char *text,
                         size_t text_bytes, const char *ending, struct failure *failure) {
    enum file_kind kind = file_kind_of(path);
    if (kind == FILE_DISCARDS || kind == FILE_SPECIAL) {
        return file_can_replace(path, failure);
    }
    struct path target;
    mode_t mode = 0;
    if (find_target(path, &target, &mode)) {
        /* Always the same name, so that a resumed run removes what a killed one left. */
        file->spare_path = hidden_path_beside(target.text, "spare");
        if (update_spare(file, mode, text, text_bytes, ending) &&
            swap_copies(file, target.text, text_bytes)) {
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
