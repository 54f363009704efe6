#include "base/os/command_line.h"

#include "base/os/files.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void command_line_add(struct command_line *line, const char *word) {
    *(char **)buffer_append(&line->words, sizeof word) = must_copy(word, strlen(word) + 1, 1);
}

bool command_line_add_words(struct command_line *line, const char *text) {
    char *word = must_allocate(strlen(text) + 1, 1);
    char quote = '\0';
    while (*(text += strspn(text, " \t\n\v\f\r"))) {
        size_t length = 0;
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            bool escapes =
                *text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\$`", text[1])));
            if (quote ? *text == quote : *text == '"' || *text == '\'') {
                quote = (char)(quote ? '\0' : *text);
            } else {
                text += escapes;
                word[length++] = *text;
            }
        }
        word[length] = '\0';
        command_line_add(line, word);
    }
    free(word);
    return !quote;
}

struct command_line own_command_line(void) {
    struct command_line line = {0};
    size_t size = 0;
    char *words = file_read("/proc/self/cmdline", &size, &(struct failure){{0}});
    for (size_t at = 0; words && at < size; at += strlen(words + at) + 1) {
        command_line_add(&line, words + at);
    }
    free(words);
    return line;
}

char *const *command_line_end(struct command_line *line) {
    *(char **)buffer_append(&line->words, sizeof(char *)) = NULL;
    return line->words.data;
}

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

static bool start(struct command_line *line, struct failure *failure) {
    char *const *words = command_line_end(line);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (line->log) {
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, line->log, O_WRONLY | O_TRUNC, 0);
    }
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, no status is kept */
    struct buffer variables = environment_for(line);
    int error = posix_spawnp(&line->process, words[0], &actions, NULL, words, variables.data);
    buffer_free(&variables);
    posix_spawn_file_actions_destroy(&actions);
    return !error || FAIL(failure, "cannot run %s: %s", words[0], strerror(error));
}

static bool succeeds(const struct command_line *line) {
    int status = -1;
    while (waitpid(line->process, &status, 0) < 0 && errno == EINTR) {
    }
    return status == 0;
}

size_t command_lines_run(struct command_line *lines, size_t count, struct failure *failure) {
    cpu_set_t cpus;
    size_t at_once = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
    size_t failed = count;
    for (size_t started = 0, ended = 0; ended < started || started < size_min(count, failed);) {
        if (failed == count && started < count && started - ended < at_once) {
            failed = start(&lines[started], failure) ? failed : started;
            started += failed == count;
        } else if (!succeeds(&lines[ended++]) && ended <= failed) {
            failed = ended - 1;
            describe_failure(failure, "%s failed%s", command_line_word(&lines[failed], 0),
                             lines[failed].log ? "" : ", as it says above");
        }
    }
    return failed;
}

bool command_line_run(struct command_line *line, struct failure *failure) {
    return command_lines_run(line, 1, failure) == 1;
}

char *command_line_answer(struct command_line *line, struct failure *failure) {
    struct path log;
    if (!keep_in_memory("", 0, &log, failure)) {
        return NULL;
    }
    line->log = log.text;
    char *answer =
        command_line_run(line, failure) ? file_read(log.text, &(size_t){0}, failure) : NULL;
    line->log = NULL;
    return answer;
}

void forget_variable(const char *name) {
    unsetenv(name);
}

void command_line_take_over(struct command_line *line, struct failure *failure) {
    char *const *words = command_line_end(line);
    execvp(words[0], words);
    describe_failure(failure, "cannot run %s: %s", words[0], strerror(errno));
}

void command_line_free(struct command_line *line) {
    char **words = line->words.data;
    for (size_t i = 0; i < line->words.used / sizeof *words; i++) {
        free(words[i]);
    }
    buffer_free(&line->words);
}
