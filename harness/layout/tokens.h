/* The tokens of preprocessed C or C++, each with its place in the source. */
#ifndef HARNESS_LAYOUT_TOKENS_H
#define HARNESS_LAYOUT_TOKENS_H

#include "base/arena.h"

#include <stdbool.h>

struct token {
    const char *text; /* within the preprocessed text, and not terminated */
    size_t length;
    const char *file;
    size_t line;
    bool is_from_system_header;
};

typedef LIST_OF(struct token) token_list;

/* Comments, line markers and pragmas are no tokens. Of the operators that have several characters,
 * only `->`, `--` and `...` are one token. */
token_list tokenize(const char *text, struct arena *arena);

bool token_is(const struct token *token, const char *text);
const char *token_text(const struct token *token, struct arena *arena);

/* The index of the token that closes the first `{` from `start` on, or else of the last token. */
size_t end_of_braces(const token_list *tokens, size_t start);

#endif
