/* Windows has no file that other programs can open and that goes with its process. So a temporary
 * file is named after its process, and whoever finds one of a process that has gone removes it. */
#include "base/os/file_system.h"
#include "base/os/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct path folder;
static struct buffer kept; /* of handles */

static bool is_running(DWORD id) {
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, id);
    bool runs = process ? WaitForSingleObject(process, 0) == WAIT_TIMEOUT
                        : GetLastError() != ERROR_INVALID_PARAMETER;
    CloseHandle(process);
    return runs;
}

static bool remove_if_left_over(void *context, const char *path) {
    (void)context;
    char *rest = NULL;
    DWORD owner = strtoul(path_basename(path), &rest, 10);
    if (owner && text_starts_with(rest, "-cacheduel-") &&
        (owner == GetCurrentProcessId() || !is_running(owner))) {
        FreeLibrary(GetModuleHandleA(path)); /* a loaded library cannot be removed */
        remove(path);
    }
    return true;
}

static void remove_own_files(void) {
    for (size_t i = 0; i < kept.used / sizeof(HANDLE); i++) {
        CloseHandle(((HANDLE *)kept.data)[i]);
    }
    for_each_file(folder.text, remove_if_left_over, NULL);
}

bool make_temporary_file(struct path *path, const char *ending, struct failure *failure) {
    static unsigned count;
    if (count++ == 0) {
        GetTempPathA(sizeof folder.text, folder.text);
        SAY(&folder, "cacheduel");
        make_folder(folder.text);
        folder = path_resolve(folder);
        for_each_file(folder.text, remove_if_left_over, NULL);
        atexit(remove_own_files);
    }
    *path = folder;
    SAY(path, "/%lu-cacheduel-%u%s", GetCurrentProcessId(), count, ending);
    FILE *stream = fopen(path->text, "wb");
    return (stream && fclose(stream) == 0) ||
           FAIL(failure, "cannot make a file in %s: %s; set TMP", folder.text, strerror(errno));
}

bool make_temporary_library(struct path *path, struct failure *failure) {
    return make_temporary_file(path, ".dll", failure);
}

/* While it is open, nobody can remove it. */
struct path keep_open(const char *path) {
    struct path same = {{0}};
    SAY(&same, "%s", path);
    *(HANDLE *)buffer_append(&kept, sizeof(HANDLE)) =
        CreateFileA(path, GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    return path_resolve(same);
}

bool keep_in_memory(const char *content, size_t size, struct path *path, struct failure *failure) {
    if (!make_temporary_file(path, "", failure)) {
        return false;
    }
    int descriptor = open_to_write(path->text, false, 0);
    bool is_written = (descriptor >= 0 && write_at(descriptor, 0, content, size)) ||
                      FAIL(failure, "cannot write %s: %s", path->text, strerror(errno));
    close(descriptor);
    return is_written;
}
