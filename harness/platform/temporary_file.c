#include "platform/temporary_file.h"

#include "common/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool find_target(const char *path, struct path *target, mode_t *mode) {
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

struct path hidden_path_beside(const char *path, const char *ending) {
    struct path hidden = {{0}};
    const char *name = path_basename(path);
    text_append(hidden.text, PATH_SIZE, "%.*s.%s.%s", (int)(name - path), path, name, ending);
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

bool sync_and_close(int descriptor, bool written) {
    int error = written && (fsync(descriptor) == 0 || errno == EINVAL) ? 0 : errno;
    if (close(descriptor) != 0 && !error) {
        error = errno;
    }
    errno = error;
    return !error;
}
