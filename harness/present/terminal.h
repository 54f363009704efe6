/* Emphasis and line breaks on standard output, and warnings. */
#ifndef HARNESS_PRESENT_TERMINAL_H
#define HARNESS_PRESENT_TERMINAL_H

#include <stddef.h>

#define BOLD "\033[1m"
#define RED "\033[31m"
#define PLAIN "\033[0m"

/* The style itself on a terminal that takes colour, and otherwise the empty text. */
const char *in_style(const char *style);

/* On a terminal, it is broken between words to fit. Elsewhere it stays one line. */
void print_wrapped(const char *text, size_t indent);

/* On standard error, as one sentence with its full stop. */
__attribute__((format(printf, 1, 2))) void print_warning(const char *format, ...);

#endif
