/* Traced code calls these just before the library's function, on a stack of any alignment. They
 * read no byte that the function would not. */
#include "tracing.h"

size_t cd_extent_of_memchr(const char *bytes, int wanted, size_t most) {
    size_t count = 0;
    while (count < most && bytes[count++] != (char)wanted) {
    }
    return count;
}

size_t cd_extent_of_strlen(const char *text) {
    return cd_extent_of_memchr(text, 0, SIZE_MAX);
}

size_t cd_extent_of_strcpy(const char *to, const char *from) {
    (void)to;
    return cd_extent_of_strlen(from);
}

size_t cd_extent_of_memcmp(const char *a, const char *b, size_t most) {
    size_t same = 0;
    while (same < most && a[same] == b[same]) {
        same++;
    }
    return same + (same < most);
}

size_t cd_extent_of_strncmp(const char *a, const char *b, size_t most) {
    size_t same = 0;
    while (same < most && a[same] == b[same] && a[same]) {
        same++;
    }
    return same + (same < most);
}

size_t cd_extent_of_strcmp(const char *a, const char *b) {
    return cd_extent_of_strncmp(a, b, SIZE_MAX);
}
