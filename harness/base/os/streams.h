/* Standard input and output, beyond what C says of them. */
#ifndef HARNESS_BASE_OS_STREAMS_H
#define HARNESS_BASE_OS_STREAMS_H

#include "base/failure.h"

#include <stdio.h>

bool is_terminal(FILE *stream);
/* 0 if it is no terminal, or does not say. */
size_t terminal_columns(FILE *stream);

/* Whether standard input is a pipe with something in it. */
bool has_piped_input(void);

/* Whether this errno means that the reader has gone, as `head` does once it has enough. */
bool is_closed_pipe(int error);

/* Sends what is printed from now on to standard error. Returns a stream to the true standard
 * output, or NULL with errno set. */
FILE *set_standard_output_aside(void);

/* For a program that this process is about to become. */
bool replace_standard_input(const char *text, struct failure *failure);

#endif
