/* What all traced code needs, whoever reads its records.
 *
 * Every traced program and shared library has a hidden copy of this folder, so it needs nothing of
 * ours to run. All names start with cd_, so that a profile can leave them out. */
#ifndef RUNTIME_TRACING_H
#define RUNTIME_TRACING_H

#include "base/os/thread_block.h"

#include <stdbool.h>

/* Before the module's own constructors. Microsoft's start-up code knows only that section. */
#ifdef _WIN32
#define AT_START(function)                                                                         \
    static void function(void);                                                                    \
    __attribute__((section(".CRT$XCB"), used)) static void (*const function##_entry)(void) =       \
        function;                                                                                  \
    static void function(void)
#else
#define AT_START(function) __attribute__((constructor(101))) static void function(void)
#endif

#pragma GCC visibility push(hidden)

extern volatile uint8_t cd_is_tracing;

/* Traced code calls this, through cd_refill, when its thread has no buffer or a full one. */
void cd_renew_buffer(void);

/* On Windows. False if other code has the words that trace_format.h wants. */
bool cd_reserve_thread_block(void);

/* How many bytes the library's function will go through. */
size_t cd_extent_of_strlen(const char *text);
size_t cd_extent_of_strcpy(const char *to, const char *from);
size_t cd_extent_of_strcmp(const char *a, const char *b);
size_t cd_extent_of_strncmp(const char *a, const char *b, size_t most);
size_t cd_extent_of_memcmp(const char *a, const char *b, size_t most);
size_t cd_extent_of_memchr(const char *bytes, int wanted, size_t most);

#pragma GCC visibility pop

#endif
