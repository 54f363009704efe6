/* Another program and its arguments, run with no shell in between. */
#ifndef HARNESS_BASE_OS_COMMAND_LINE_H
#define HARNESS_BASE_OS_COMMAND_LINE_H

#include "base/failure.h"
#include "base/storage.h"

#include <stdint.h>

enum command_output {
    OUTPUT_AMONG_ERRORS,
    OUTPUT_DISCARDED,
    OUTPUT_AS_OWN, /* and only then does it get this process's input too */
};

/* Zero is valid and empty. */
struct command_line {
    struct buffer words;
    enum command_output output;
    const char *log;  /* a file for what it prints, in English, in place of standard error */
    intptr_t process; /* while it runs */
};

void command_line_add(struct command_line *line, const char *word);

/* Splits at blanks, heeding quotes and backslashes as a shell does, and expands nothing. False if a
 * quote is left open. */
bool command_line_add_words(struct command_line *line, const char *text);

static inline size_t command_line_length(const struct command_line *line) {
    return line->words.used / sizeof(char *);
}

static inline const char *command_line_word(const struct command_line *line, size_t index) {
    return ((char *const *)line->words.data)[index];
}

/* The words, with a NULL after them. Add no more. */
char *const *command_line_end(struct command_line *line);

bool command_line_start(struct command_line *line, struct failure *failure);
/* Returns its exit status, which is negative if it crashed or was killed. */
int command_line_wait(const struct command_line *line);

/* True if it exits with 0. */
bool command_line_run(struct command_line *line, struct failure *failure);
/* As many at once as there are CPUs. Returns the index of the first that failed, or else `count`.
 */
size_t command_lines_run(struct command_line *lines, size_t count, struct failure *failure);
/* All that it prints, or NULL if it fails. Release it with free. */
char *command_line_answer(struct command_line *line, struct failure *failure);
/* Becomes that program, and returns only if it cannot. */
void command_line_take_over(struct command_line *line, struct failure *failure);
void command_line_free(struct command_line *line);

/* Takes it out of the environment of this process, and so of those that it starts. */
void forget_variable(const char *name);

#endif
