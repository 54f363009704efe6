#include "platform/files.h"

#include "common/digest.h"
#include "common/storage.h"
#include "common/text.h"
#include "platform/temporary_file.h"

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

bool make_temporary_folder(struct path *path, struct failure *failure) {
    const char *folder = start_temporary_name(path);
    return mkdtemp(path->text) ||
           FAIL(failure, "cannot make a folder in %s: %s; set TMPDIR", folder, strerror(errno));
}

void remove_temporary_folder(const char *path) {
    DIR *folder = opendir(path);
    if (folder) {
        for (const struct dirent *file; (file = readdir(folder));) {
            unlinkat(dirfd(folder), file->d_name, 0);
        }
        closedir(folder);
    }
    rmdir(path);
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
    text_append(path->text, PATH_SIZE, "%s%s/cacheduel", text_or(base, ""),
                chosen ? "" : "/.cache");
    bool made = base && make_folders(path->text, &(struct failure){{0}});
    text_append(path->text, PATH_SIZE, "/%s", name);
    return made;
}

double file_change_time(const char *path) {
    struct stat status;
    return stat(path, &status) == 0
               ? (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9
               : NAN;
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
