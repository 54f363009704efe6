#include "present/terminal.h"

#include "base/os/streams.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *in_style(const char *style) {
    const char *refusal = getenv("NO_COLOR");
    bool wanted =
        is_terminal(stdout) && !(refusal && *refusal) && !text_equal(getenv("TERM"), "dumb");
    return wanted ? style : "";
}

void print_wrapped(const char *text, size_t indent) {
    size_t columns = terminal_columns(stdout);
    size_t room = columns > 2 * indent ? columns - indent : SIZE_MAX;
    while (*text) {
        size_t length = strlen(text);
        for (size_t end = room; length > room && end > 0; end--) {
            length = text[end] == ' ' ? end : length;
        }
        printf("%*s%.*s\n", (int)indent, "", (int)length, text);
        text += length + (text[length] == ' ');
    }
}

void print_warning(const char *format, ...) {
    struct sentence warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.text, sizeof warning.text, format, arguments);
    va_end(arguments);
    text_make_printable(warning.text);
    const char *last_stop = strrchr(warning.text, '.');
    fprintf(stderr, "Warning: %s%s\n", warning.text, last_stop && !last_stop[1] ? "" : ".");
}
