#include "base/os/command_line.h"

#include "base/os/conventions.h"
#include "base/os/files.h"
#include "base/os/host.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void command_line_add(struct command_line *line, const char *word) {
    *(char **)buffer_append(&line->words, sizeof word) = must_copy(word, strlen(word) + 1, 1);
}

/* On Windows, a backslash is mostly part of a path. */
static bool escapes(const char *text, char quote) {
    if (*text != '\\' || !text[1] || quote == '\'') {
        return false;
    }
    return ON_WINDOWS ? text[1] == '"' : !quote || strchr("\"\\$`", text[1]);
}

bool command_line_add_words(struct command_line *line, const char *text) {
    char *word = must_allocate(strlen(text) + 1, 1);
    char quote = '\0';
    while (*(text += strspn(text, " \t\n\v\f\r"))) {
        size_t length = 0;
        for (; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'') {
                quote = (char)(quote ? '\0' : *text);
            } else {
                text += escapes(text, quote);
                word[length++] = *text;
            }
        }
        word[length] = '\0';
        command_line_add(line, word);
    }
    free(word);
    return !quote;
}

char *const *command_line_end(struct command_line *line) {
    *(char **)buffer_append(&line->words, sizeof(char *)) = NULL;
    return line->words.data;
}

size_t command_lines_run(struct command_line *lines, size_t count, struct failure *failure) {
    size_t at_once = usable_cpu_count();
    size_t failed = count;
    for (size_t started = 0, ended = 0; ended < started || started < size_min(count, failed);) {
        if (failed == count && started < count && started - ended < at_once) {
            failed = command_line_start(&lines[started], failure) ? failed : started;
            started += failed == count;
        } else if (command_line_wait(&lines[ended++]) != 0 && ended <= failed) {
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

void command_line_free(struct command_line *line) {
    char **words = line->words.data;
    for (size_t i = 0; i < line->words.used / sizeof *words; i++) {
        free(words[i]);
    }
    buffer_free(&line->words);
}
