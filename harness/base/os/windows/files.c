#include "base/digest.h"
#include "base/os/file_system.h"
#include "base/os/windows/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* To ask about a file or a folder, whoever has it open. */
static HANDLE open_to_examine(const char *path) {
    return CreateFileA(path, FILE_READ_ATTRIBUTES,
                       FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

struct path path_resolve(struct path path) {
    struct path final = {{0}};
    HANDLE file = open_to_examine(path.text);
    DWORD length = GetFinalPathNameByHandleA(file, final.text, sizeof final.text, 0);
    CloseHandle(file);
    if (length == 0 || length >= sizeof final.text) {
        return path;
    }
    for (char *at = final.text; (at = strchr(at, '\\'));) {
        *at = '/';
    }
    bool is_on_server = text_starts_with(final.text, "//?/UNC/");
    *path.text = '\0';
    SAY(&path, "%s%s", is_on_server ? "/" : "",
        final.text + strlen(is_on_server ? "//?/UNC" : "//?/"));
    return path;
}

struct file_facts {
    bool exists, is_on_disk;
    BY_HANDLE_FILE_INFORMATION general;
    FILE_BASIC_INFO times;
};

static struct file_facts examine(const char *path) {
    HANDLE file = open_to_examine(path);
    struct file_facts facts = {check_call(file != INVALID_HANDLE_VALUE)};
    if (facts.exists) {
        facts.is_on_disk =
            GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &facts.general);
        GetFileInformationByHandleEx(file, FileBasicInfo, &facts.times, sizeof facts.times);
        CloseHandle(file);
    }
    return facts;
}

static size_t size_in(const struct file_facts *facts) {
    return (size_t)facts->general.nFileSizeHigh << 32 | facts->general.nFileSizeLow;
}

enum file_kind file_kind_of(const char *path) {
    /* The second is what the manual writes, and would make a folder \dev here. */
    if (_stricmp(path, "NUL") == 0 || text_equal(path, "/dev/null")) {
        return FILE_DISCARDS;
    }
    struct file_facts facts = examine(path);
    if (!facts.exists) {
        return FILE_ABSENT;
    }
    return !facts.is_on_disk || facts.general.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY
               ? FILE_SPECIAL
           : size_in(&facts) > 0 ? FILE_WITH_CONTENT
                                 : FILE_EMPTY;
}

size_t file_size(const char *path) {
    struct file_facts facts = examine(path);
    return size_in(&facts);
}

/* Windows counts from 1601. */
static double since_1970(const struct file_facts *facts, LARGE_INTEGER time) {
    const int64_t years_between = 116444736000000000;
    return facts->exists ? (double)(time.QuadPart - years_between) * 1e-7 : NAN;
}

double file_change_time(const char *path) {
    struct file_facts facts = examine(path);
    return since_1970(&facts, facts.times.LastWriteTime);
}

double file_status_time(const char *path) {
    struct file_facts facts = examine(path);
    return since_1970(&facts, facts.times.ChangeTime);
}

uint64_t identity_of(const char *path) {
    struct file_facts facts = examine(path);
    const uint64_t parts[] = {facts.general.nFileIndexHigh, facts.general.nFileIndexLow,
                              size_in(&facts), (uint64_t)facts.times.LastWriteTime.QuadPart};
    return digest_bytes(0, parts, sizeof parts);
}

const void *file_map(const char *path) {
    HANDLE file = open_stream(path, GENERIC_READ, OPEN_EXISTING);
    HANDLE mapping = CreateFileMappingA(file, NULL, PAGE_READONLY, 0, 0, NULL);
    const void *pages = MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0);
    CloseHandle(mapping);
    CloseHandle(file);
    return pages;
}

/* --- Replacing. A new file takes its permissions from its folder. */

bool find_target(const char *path, struct path *target, unsigned *permissions) {
    *permissions = _S_IREAD | _S_IWRITE;
    *target->text = '\0';
    SAY(target, "%s", path);
    *target = path_resolve(*target);
    struct file_facts facts = examine(path);
    if (facts.general.dwFileAttributes & FILE_ATTRIBUTE_READONLY) {
        errno = EACCES;
        return false;
    }
    return facts.exists || (errno == ENOENT && *path);
}

int open_to_write(const char *path, bool is_new, unsigned permissions) {
    return _open(path, _O_WRONLY | _O_BINARY | _O_NOINHERIT | (is_new ? _O_CREAT | _O_EXCL : 0),
                 permissions);
}

bool wait_for_disk(int descriptor) {
    return _commit(descriptor) == 0;
}

/* It fails while any program has either file open, as a virus scanner does for a moment. */
bool rename_over(const char *from, const char *to) {
    enum { PAUSE_MS = 20, PATIENCE_MS = 5000 };
    for (int waited = 0;; waited += PAUSE_MS) {
        bool is_moved = check_call(MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING));
        if (is_moved || errno != EACCES || waited >= PATIENCE_MS) {
            return is_moved;
        }
        Sleep(PAUSE_MS);
    }
}

bool swap_names(const char *first, const char *second) {
    (void)first;
    (void)second;
    return false;
}

/* To have the file open is to have the lock, and the file goes when it is closed. */
bool lock_file(struct file_lock *lock, bool waits) {
    const DWORD pause_ms = 100;
    for (;; Sleep(pause_ms)) {
        HANDLE file = CreateFileA(lock->path.text, GENERIC_WRITE, 0, NULL, OPEN_ALWAYS,
                                  FILE_ATTRIBUTE_HIDDEN | FILE_FLAG_DELETE_ON_CLOSE, NULL);
        bool is_taken = file == INVALID_HANDLE_VALUE && GetLastError() == ERROR_SHARING_VIOLATION;
        lock->held = file != INVALID_HANDLE_VALUE;
        lock->descriptor = lock->held ? _open_osfhandle((intptr_t)file, _O_NOINHERIT) : -1;
        if (!is_taken || !waits) {
            return !is_taken;
        }
    }
}

void file_lock_release(struct file_lock *lock) {
    if (lock->held) {
        _close(lock->descriptor);
    }
    lock->held = false;
}

/* --- Folders. */

/* The first parts of a path may be a drive or a server, which cannot be made. */
bool make_folder(const char *path) {
    bool is_server = strspn(path, "/\\") >= 2 && !has_folder(path + 2);
    return is_server || GetFileAttributesA(path) != INVALID_FILE_ATTRIBUTES ||
           check_call(CreateDirectoryA(path, NULL)) || errno == EEXIST;
}

bool is_plain_folder(const char *path) {
    DWORD attributes = GetFileAttributesA(path);
    return (attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT)) ==
           FILE_ATTRIBUTE_DIRECTORY;
}

struct path user_cache_folder(void) {
    struct path folder = {{0}};
    SAY(&folder, "%s", text_or(getenv("LOCALAPPDATA"), ""));
    return folder;
}
