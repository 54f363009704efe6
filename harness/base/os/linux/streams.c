#include "base/os/streams.h"

#include "base/os/file_system.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_terminal(FILE *stream) {
    return isatty(fileno(stream));
}

size_t terminal_columns(FILE *stream) {
    struct winsize size = {0};
    ioctl(fileno(stream), TIOCGWINSZ, &size);
    return size.ws_col;
}

bool has_piped_input(void) {
    struct stat status;
    int bytes = 0;
    return fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode) &&
           ioctl(STDIN_FILENO, FIONREAD, &bytes) == 0 && bytes > 0;
}

bool is_closed_pipe(int error) {
    return error == EPIPE;
}

FILE *set_standard_output_aside(void) {
    fflush(stdout);
    int descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (descriptor < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        return NULL;
    }
    setvbuf(stdout, NULL, _IOLBF, 0); /* or warnings would land in the middle of a table's line */
    return fdopen(descriptor, "w");
}

bool replace_standard_input(const char *text, struct failure *failure) {
    int descriptor = memfd_create("input", 0);
    return (descriptor >= 0 && write_at(descriptor, 0, text, strlen(text)) &&
            lseek(descriptor, 0, SEEK_SET) == 0 && dup2(descriptor, STDIN_FILENO) >= 0) ||
           FAIL(failure, "cannot pass the results on: %s", strerror(errno));
}
