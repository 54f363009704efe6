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
