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

bool is_symbol(const char *text) {
    if (*text == '"') {
        return strchr(text + 1, '"') == text + strlen(text) - 1;
    }
    return !strchr("0123456789$", *text) && !text[strspn(text, SYMBOL_CHARACTERS)];
}

void add_effect(struct outline *outline, enum effect_kind kind, int target, struct sum sum) {
    bool fits = sum.scale == (int32_t)sum.scale && sum.constant == (int32_t)sum.constant;
    if (fits && !sum.is_unknown) {
        *LIST_APPEND(outline->arena, outline->effects) =
            (struct planned_effect){outline->step, kind, target, sum};
    } else if (kind >= EFFECT_SUM && kind <= EFFECT_LOAD) {
        add_effect(outline, EFFECT_UNKNOWN, target, (struct sum){0});
    }
}

void add_unknowns(struct outline *outline, register_set registers) {
    for (; registers; registers &= registers - 1) {
        add_effect(outline, EFFECT_UNKNOWN, __builtin_ctzll(registers), (struct sum){0});
    }
}
