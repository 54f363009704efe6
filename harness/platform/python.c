#include "python.h"

#include "storage.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool has_modules(const char *interpreter, const char *modules) {
    char program[256];
    snprintf(program, sizeof program,
             "import sys; sys.path = [p for p in sys.path if p]; import %s", modules);
    char *arguments[] = {(char *)interpreter, "-c", program, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child = 0;
    int status = -1;
    if (posix_spawnp(&child, interpreter, &actions, NULL, arguments, environ) == 0) {
        waitpid(child, &status, 0);
    }
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

/* The first python3 on PATH is often not the one that has the distribution's packages. */
static bool find_interpreter(const char *modules, char found[PATH_MAX], struct failure *failure) {
    const char *chosen = getenv("CACHEDUEL_PYTHON");
    if (chosen && *chosen) {
        snprintf(found, PATH_MAX, "%s", chosen);
        return has_modules(found, modules) ||
               FAIL(failure, "CACHEDUEL_PYTHON is %s, which cannot import %s", chosen, modules);
    }
    const char *path = getenv("PATH");
    const char *const lists[] = {path ? path : "", "/usr/bin"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const char *folder = lists[i]; *folder;) {
            size_t length = strcspn(folder, ":");
            snprintf(found, PATH_MAX, "%.*s/python3", (int)length, folder);
            if (access(found, X_OK) == 0 && has_modules(found, modules)) {
                return true;
            }
            folder += length + (folder[length] == ':');
        }
    }
    return FAIL(failure,
                "found no python3 that can import %s. On Debian and Ubuntu, install "
                "python3-matplotlib and python3-jinja2; or name an interpreter in CACHEDUEL_PYTHON",
                modules);
}

void python_take_over(const char *modules, const char *folder, const char *package,
                      const char *const *arguments, size_t count, struct failure *failure) {
    /* Not -m, which would search the user's working folder before the package's. */
    static const char launcher[] =
        "import runpy, sys; sys.path = [sys.argv.pop(1)] + [p for p in sys.path if p]; "
        "runpy.run_module(sys.argv.pop(1), run_name='__main__')";
    char interpreter[PATH_MAX];
    if (!find_interpreter(modules, interpreter, failure)) {
        return;
    }
    const char *start[] = {interpreter, "-B", "-c", launcher, folder, package};
    const char **command = must_allocate(COUNT_OF(start) + count + 1, sizeof *command);
    memcpy(command, start, sizeof start);
    memcpy(command + COUNT_OF(start), arguments, count * sizeof *arguments);
    execvp(interpreter, (char *const *)command);
    describe_failure(failure, "cannot run %s: %s", interpreter, strerror(errno));
    free(command);
}
