#include "base/os/module.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): its header is C++
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

struct sentence demangled_symbol(const char *name) {
    char *plain = text_starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    struct sentence whole = {{0}};
    if (!demangle_microsoft_name(name, &whole)) {
        SAY(&whole, "%s", text_or(plain, name));
    }
    free(plain);
    return whole;
}

struct word readable_symbol(const char *name) {
    struct sentence whole = demangled_symbol(name);
    const char *shown = whole.text;
    return format_word("%.*s", 1 + (int)strcspn(shown + (*shown != 0), "(<"), shown);
}
