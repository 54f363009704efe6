/* The tokens of C or C++, each with its place in the source. */
#ifndef HARNESS_LAYOUT_TOKENS_H
#define HARNESS_LAYOUT_TOKENS_H

#include "base/arena.h"

#include <stdbool.h>

struct token {
    const char *text; /* within the whole text, and not terminated */
    size_t length;
    const char *file;
    size_t line;
    bool is_from_system_header;
};

typedef LIST_OF(struct token) token_list;

/* Comments and directives are no tokens. Of the operators that have several characters,
 * only `->`, `--` and `...` are one token. */
token_list tokenize(const char *text, struct arena *arena);

bool token_is(const struct token *token, const char *text);
/* `texts` are separated by spaces. */
bool token_is_one_of(const struct token *token, const char *texts);
bool is_name(const struct token *token);
const char *token_text(const struct token *token, struct arena *arena);

/* The index of the token that closes the first `{` from `start` on, or else of the last token. */
size_t end_of_braces(const token_list *tokens, size_t start);
/* The index of the bracket that closes this one, or the same index if it opens nothing. */
size_t end_of_group(const token_list *tokens, size_t index);

/* The same text, unless a comment starts there. */
const char *after_comment(const char *text);
/* The line break that ends it. */
const char *after_directive(const char *text);
/* For the start of a line: 1 if it opens an #if, -1 if it closes one, and else 0. */
int change_of_if_depth(const char *line);

#endif
