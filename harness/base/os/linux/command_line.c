#include "base/os/command_line.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Release it with buffer_free. */
static struct buffer environment_for(const struct command_line *line) {
    static char english[] = "LC_ALL=C";
    struct buffer variables = {0};
    for (char **variable = environ; *variable; variable++) {
        if (!line->log || strncmp(*variable, english, strlen("LC_ALL=")) != 0) {
            *(char **)buffer_append(&variables, sizeof(char *)) = *variable;
        }
    }
    *(char **)buffer_append(&variables, sizeof(char *)) = line->log ? english : NULL;
    *(char **)buffer_append(&variables, sizeof(char *)) = NULL;
    return variables;
}

bool command_line_start(struct command_line *line, struct failure *failure) {
    char *const *words = command_line_end(line);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (line->output != OUTPUT_AS_OWN) {
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    if (line->log) {
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, line->log, O_WRONLY | O_TRUNC, 0);
    }
    if (line->output == OUTPUT_AMONG_ERRORS) {
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    } else if (line->output == OUTPUT_DISCARDED) {
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    }
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, no status is kept */
    struct buffer variables = environment_for(line);
    pid_t process = 0;
    int error = posix_spawnp(&process, words[0], &actions, NULL, words, variables.data);
    line->process = process;
    buffer_free(&variables);
    posix_spawn_file_actions_destroy(&actions);
    return !error || FAIL(failure, "cannot run %s: %s", words[0], strerror(error));
}

int command_line_wait(const struct command_line *line) {
    int status = -1;
    while (waitpid((pid_t)line->process, &status, 0) < 0 && errno == EINTR) {
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void forget_variable(const char *name) {
    unsetenv(name);
}

void command_line_take_over(struct command_line *line, struct failure *failure) {
    char *const *words = command_line_end(line);
    execvp(words[0], words);
    describe_failure(failure, "cannot run %s: %s", words[0], strerror(errno));
}
