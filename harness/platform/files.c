#include "files.h"

#include "digest.h"
#include "storage.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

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
struct draft {
    char target[PATH_MAX];
    char path[PATH_MAX + 16];
    int descriptor;
};

static bool open_draft(struct draft *draft, const char *path) {
    struct stat status;
    bool exists = realpath(path, draft->target) && stat(draft->target, &status) == 0;
    if (!exists) {
        if (errno != ENOENT || !*path || lstat(path, &status) == 0) {
            return false; /* which includes a link that leads nowhere */
        }
        snprintf(draft->target, sizeof draft->target, "%s", path);
        mode_t mask = umask(0);
        umask(mask);
        status.st_mode = 0666 & ~mask;
    } else if (access(draft->target, W_OK) != 0) {
        return false;
    }
    snprintf(draft->path, sizeof draft->path, "%s.XXXXXX", draft->target);
    draft->descriptor = mkstemp(draft->path);
    if (draft->descriptor >= 0) {
        fchmod(draft->descriptor, status.st_mode & 0777);
    }
    return draft->descriptor >= 0;
}

bool file_can_replace(const char *path, struct failure *failure) {
    enum file_kind kind = file_kind_of(path);
    if (kind == FILE_SPECIAL) {
        return FAIL(failure, "cannot write %s: it is not a regular file", path);
    }
    if (kind == FILE_DISCARDS) {
        return true;
    }
    struct draft draft;
    if (!open_draft(&draft, path)) {
        return FAIL(failure, "cannot write %s: %s", path, strerror(errno));
    }
    close(draft.descriptor);
    unlink(draft.path);
    return true;
}

static bool write_all(int descriptor, const char *content, size_t size) {
    while (size > 0) {
        ssize_t written = write(descriptor, content, size);
        if (written < 0) {
            return false;
        }
        content += written;
        size -= (size_t)written;
    }
    return fsync(descriptor) == 0 || errno == EINVAL;
}

bool file_replace(const char *path, const char *content, size_t size, struct failure *failure) {
    enum file_kind kind = file_kind_of(path);
    if (kind == FILE_DISCARDS || kind == FILE_SPECIAL) {
        return file_can_replace(path, failure);
    }
    struct draft draft;
    if (!open_draft(&draft, path)) {
        return FAIL(failure, "cannot write %s: %s", path, strerror(errno));
    }
    int error = write_all(draft.descriptor, content, size) ? 0 : errno;
    if (close(draft.descriptor) != 0 && !error) {
        error = errno;
    }
    if (!error && rename(draft.path, draft.target) != 0) {
        error = errno;
    }
    if (error) {
        unlink(draft.path);
    }
    return !error || FAIL(failure, "cannot write %s: %s", path, strerror(error));
}

char *file_read(const char *path, size_t *size, struct failure *failure) {
    FILE *stream = fopen(path, "rb");
    struct buffer content = {0};
    for (size_t got = BUFSIZ; stream && got == BUFSIZ; content.used -= BUFSIZ - got) {
        got = fread(buffer_append(&content, BUFSIZ), 1, BUFSIZ, stream);
    }
    if (stream && !ferror(stream)) {
        *size = content.used;
        *(char *)buffer_append(&content, 1) = '\0';
    } else {
        describe_failure(failure, "cannot read %s: %s", path, strerror(errno));
        buffer_free(&content);
    }
    if (stream) {
        fclose(stream);
    }
    return content.data;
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

bool make_temporary_file(struct path *path, struct failure *failure) {
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    snprintf(path->text, sizeof path->text, "%s/cacheduel-XXXXXX", folder);
    int descriptor = mkstemp(path->text);
    return (descriptor >= 0 && close(descriptor) == 0) ||
           FAIL(failure, "cannot make a file in %s: %s; set TMPDIR", folder, strerror(errno));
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

bool newest_file(const char *pattern, char *path, size_t size) {
    glob_t matches;
    if (glob(pattern, 0, NULL, &matches) != 0) {
        return false;
    }
    double newest = -1;
    for (size_t i = 0; i < matches.gl_pathc; i++) {
        struct stat status;
        if (stat(matches.gl_pathv[i], &status) == 0) {
            double changed = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9;
            if (changed >= newest) {
                newest = changed;
                snprintf(path, size, "%s", matches.gl_pathv[i]);
            }
        }
    }
    globfree(&matches);
    return newest >= 0;
}

int duplicate_standard_output(void) {
    return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
}

bool replace_standard_input(const char *text, struct failure *failure) {
    int descriptor = memfd_create("input", 0);
    return (descriptor >= 0 && write_all(descriptor, text, strlen(text)) &&
            lseek(descriptor, 0, SEEK_SET) == 0 && dup2(descriptor, STDIN_FILENO) >= 0) ||
           FAIL(failure, "cannot pass the results on: %s", strerror(errno));
}

bool is_terminal(int descriptor) {
    return isatty(descriptor);
}
