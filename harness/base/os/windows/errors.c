#include "base/os/child.h"
#include "base/os/streams.h"
#include "base/os/windows/win32.h"

#include <errno.h>
#include <string.h>

static int errno_for(DWORD error) {
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_WRITE_PROTECT:
        return EACCES;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DISK_FULL:
        return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
        return ENOMEM;
    case ERROR_BAD_EXE_FORMAT:
        return ENOEXEC;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    default:
        return EINVAL;
    }
}

void set_errno_from_last_error(void) {
    errno = errno_for(GetLastError());
}

struct sentence describe_last_error(void) {
    struct sentence words = {{0}};
    DWORD length = FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL,
                                  GetLastError(), 0, words.text, sizeof words.text, NULL);
    while (length > 0 && strchr(". \r\n", words.text[length - 1])) {
        words.text[--length] = '\0';
    }
    return words;
}

/* The C library has no number of its own for ERROR_NO_DATA. */
bool is_closed_pipe(int error) {
    return error == EPIPE || error == EINVAL;
}

bool is_exception(DWORD status) {
    return status >> 28 == 0xc || status == STATUS_BREAKPOINT;
}

const char *describe_signal(int signal) {
    static const struct {
        DWORD code;
        const char *name;
    } exceptions[] = {{STATUS_ACCESS_VIOLATION, "access violation"},
                      {STATUS_STACK_OVERFLOW, "stack overflow"},
                      {STATUS_ILLEGAL_INSTRUCTION, "illegal instruction"},
                      {STATUS_INTEGER_DIVIDE_BY_ZERO, "division by zero"},
                      {STATUS_BREAKPOINT, "breakpoint"},
                      {STATUS_STACK_BUFFER_OVERRUN, "abort"},
                      {STATUS_DLL_NOT_FOUND, "a DLL was not found"},
                      {STATUS_CONTROL_C_EXIT, "Ctrl-C"}};
    static struct word text;
    text = format_word("exception 0x%08X", (unsigned)signal);
    for (size_t i = 0; i < COUNT_OF(exceptions); i++) {
        if (exceptions[i].code == (DWORD)signal) {
            SAY(&text, " (%s)", exceptions[i].name);
        }
    }
    return text.text;
}
