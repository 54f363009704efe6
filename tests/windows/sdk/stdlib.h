/* As much of the C library's headers as the tests need. */
#ifndef TESTS_WINDOWS_SDK_STDLIB_H
#define TESTS_WINDOWS_SDK_STDLIB_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
__declspec(dllimport) void *malloc(size_t bytes);
__declspec(dllimport) void *calloc(size_t count, size_t size);
__declspec(dllimport) void free(void *block);
__declspec(dllimport) int rand(void);
__declspec(dllimport) void srand(unsigned seed);
__declspec(dllimport) char *getenv(const char *name);
__declspec(dllimport) unsigned long strtoul(const char *text, char **end, int base);
__declspec(dllimport) void exit(int status);
void *memcpy(void *to, const void *from, size_t bytes);
void *memset(void *to, int value, size_t bytes);
#ifdef __cplusplus
}
#endif

#endif
