#include "base/os/streams.h"

#include "base/os/windows/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

/* MinGW's start-up code expands wildcards in arguments, as no shell of Windows does. */
int _dowildcard = -1; // NOLINT(bugprone-reserved-identifier): the name is MinGW's

static UINT code_page_before;

static void restore_code_page(void) {
    fflush(NULL);
    SetConsoleOutputCP(code_page_before);
}

static void set_up_output(FILE *stream) {
    DWORD mode = 0;
    _setmode(_fileno(stream), _O_BINARY);
    if (GetConsoleMode(handle_of_stream(stream), &mode)) {
        SetConsoleMode(handle_of_stream(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
}

/* Text is UTF-8 with plain line feeds, in files and on the console, as it is on Linux. */
__attribute__((constructor)) static void set_up_streams(void) {
    _fmode = _O_BINARY;
    _setmode(_fileno(stdin), _O_BINARY);
    set_up_output(stdout);
    set_up_output(stderr);
    code_page_before = GetConsoleOutputCP();
    if (code_page_before != 0 && code_page_before != CP_UTF8 && SetConsoleOutputCP(CP_UTF8)) {
        atexit(restore_code_page);
    }
}

/* _isatty would take NUL for one. */
bool is_terminal(FILE *stream) {
    return GetConsoleMode(handle_of_stream(stream), &(DWORD){0});
}

size_t terminal_columns(FILE *stream) {
    CONSOLE_SCREEN_BUFFER_INFO screen;
    return GetConsoleScreenBufferInfo(handle_of_stream(stream), &screen)
               ? (size_t)(screen.srWindow.Right - screen.srWindow.Left + 1)
               : 0;
}

bool has_piped_input(void) {
    DWORD bytes = 0;
    return PeekNamedPipe(handle_of_stream(stdin), NULL, 0, NULL, &bytes, NULL) && bytes > 0;
}

FILE *set_standard_output_aside(void) {
    fflush(stdout);
    int descriptor = _dup(_fileno(stdout));
    if (descriptor < 0 || _dup2(_fileno(stderr), _fileno(stdout)) < 0) {
        return NULL;
    }
    setvbuf(stdout, NULL, _IONBF, 0); /* or warnings would land in the middle of a table's line */
    return _fdopen(descriptor, "wb");
}

bool replace_standard_input(const char *text, struct failure *failure) {
    struct path path;
    if (!keep_in_memory(text, strlen(text), &path, failure)) {
        return false;
    }
    int descriptor = _open(path.text, _O_RDONLY | _O_BINARY | _O_TEMPORARY);
    return (descriptor >= 0 && _dup2(descriptor, _fileno(stdin)) >= 0) ||
           FAIL(failure, "cannot pass the results on: %s", strerror(errno));
}
