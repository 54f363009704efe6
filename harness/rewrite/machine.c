#include "rewrite/machine.h"

#include <string.h>

static char *trimmed(char *text) {
    text += strspn(text, " \t");
    for (size_t length = strlen(text); length > 0 && strchr(" \t", text[length - 1]);) {
        text[--length] = '\0';
    }
    return text;
}

struct statement split_statement(const char *text, struct arena *arena) {
    char *name = trimmed(arena_copy(arena, text, strlen(text) + 1));
    char *rest = name + strcspn(name, " \t");
    struct statement statement = {name};
    for (bool has_more = *rest; has_more && statement.count < OPERAND_LIMIT;) {
        *rest++ = '\0';
        char *operand = rest;
        for (int depth = 0; *rest && (*rest != ',' || depth > 0); rest++) {
            depth += (strchr("([{", *rest) != NULL) - (strchr(")]}", *rest) != NULL);
        }
        has_more = *rest;
        *rest = '\0';
        statement.operands[statement.count++] = trimmed(operand);
    }
    return statement;
}

static bool matches_one(const char *name, size_t length, const char *pattern, size_t size) {
    bool is_open_before = *pattern == '*', is_open_after = pattern[size - 1] == '*';
    pattern += is_open_before;
    size -= (size_t)is_open_before + is_open_after;
    for (size_t at = 0; at + size <= length && (at == 0 || is_open_before); at++) {
        if (name[at] == *pattern && (is_open_after || at + size == length) &&
            memcmp(name + at, pattern, size) == 0) {
            return true;
        }
    }
    return false;
}

bool matches(const char *name, const char *patterns) {
    size_t length = strlen(name);
    for (const char *end = patterns;; patterns = ++end) {
        while (*end > ' ') {
            end++;
        }
        if (matches_one(name, length, patterns, (size_t)(end - patterns))) {
            return true;
        }
        if (!*end) {
            return false;
        }
    }
}
