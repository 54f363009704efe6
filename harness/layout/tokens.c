#include "layout/tokens.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

struct scanner {
    struct arena *arena;
    struct token place;
    text_list system_headers;
};

static bool is_name_character(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           (unsigned char)character >= 0x80;
}

static const char *after_quoted(const char *text) {
    char quote = *text++;
    while (*text && *text != quote && *text != '\n') {
        text += 1 + (*text == '\\' && text[1]);
    }
    return text + (*text == quote);
}

/* R"delimiter( ... )delimiter", from its first quote. */
static const char *after_raw_string(const char *text) {
    struct word end = format_word(")%.*s\"", (int)strcspn(text + 1, "("), text + 1);
    const char *found = strstr(text, end.text);
    return found ? found + strlen(end.text) : text + strlen(text);
}

static const char *after_number(const char *text) {
    for (text++; is_name_character(*text) || *text == '.' ||
                 (*text == '\'' && is_name_character(text[1])) ||
                 ((*text == '+' || *text == '-') && strchr("eEpP", text[-1]));) {
        text++;
    }
    return text;
}

static const char *after_token(const char *text) {
    if (isdigit((unsigned char)text[*text == '.'])) {
        return after_number(text);
    }
    if (*text == '"' || *text == '\'') {
        return after_quoted(text);
    }
    const char *end = text;
    while (is_name_character(*end)) {
        end++;
    }
    if (end > text) {
        return *end == '"' && end[-1] == 'R' && end - text <= 3 ? after_raw_string(end) : end;
    }
    if (text_starts_with(text, "...")) {
        return text + 3;
    }
    return text + 1 + (*text == '-' && (text[1] == '>' || text[1] == '-'));
}

/* A compiler writes other bytes than ASCII as they are, or in octal. */
static const char *unescape(const char *text, const char *end, struct arena *arena) {
    char *name = arena_allocate(arena, (size_t)(end - text) + 1, 1);
    for (char *to = name; text < end; to++) {
        if (*text == '\\' && strspn(text + 1, "01234567") >= 3) {
            *to = (char)strtol(format_word("%.3s", text + 1).text, NULL, 8);
            text += 4;
        } else {
            text += *text == '\\';
            *to = *text++;
        }
    }
    return name;
}

/* # LINE "FILE" FLAGS, where the flags 1 and 3 say that a system header is entered. */
static void read_line_marker(struct scanner *scanner, const char *text) {
    char *rest = NULL;
    size_t line = strtoul(text + 1, &rest, 10);
    if (!text_starts_with(rest, " \"")) {
        return;
    }
    const char *flags = after_quoted(rest + 1);
    const char *file = unescape(rest + 2, flags - 1, scanner->arena);
    if (text_starts_with(flags, " 1 3")) {
        add_if_new(scanner->arena, &scanner->system_headers, file);
    }
    scanner->place = (struct token){.file = file, .line = line - 1};
    FOR_EACH(header, scanner->system_headers) {
        scanner->place.is_from_system_header |= text_equal(*header, file);
    }
}

const char *after_comment(const char *text) {
    if (text_starts_with(text, "/*")) {
        const char *end = strstr(text + 2, "*/");
        return end ? end + 2 : text + strlen(text);
    }
    return text_starts_with(text, "//") ? text + strcspn(text, "\n") : text;
}

const char *after_directive(const char *text) {
    const char *end = text + strcspn(text, "\n");
    return *end && end[end[-1] == '\r' ? -2 : -1] == '\\' ? after_directive(end + 1) : end;
}

int change_of_if_depth(const char *line) {
    const char *mark = line + strspn(line, " \t");
    const char *word = *mark == '#' ? mark + 1 + strspn(mark + 1, " \t") : "";
    return text_starts_with(word, "if") - text_starts_with(word, "endif");
}

token_list tokenize(const char *text, struct arena *arena) {
    struct scanner scanner = {arena, {.file = "", .line = 1}};
    token_list tokens = {0};
    while (*text) {
        const char *end = text + 1;
        if (*text == '#') {
            read_line_marker(&scanner, text);
            end = after_directive(text);
        } else if (*text == '/' && after_comment(text) > text) {
            end = after_comment(text);
        } else if (!isspace((unsigned char)*text)) {
            end = after_token(text);
            scanner.place.text = text;
            scanner.place.length = (size_t)(end - text);
            *LIST_APPEND(arena, tokens) = scanner.place;
        }
        for (; text < end; text++) {
            scanner.place.line += *text == '\n';
        }
    }
    return tokens;
}

bool token_is(const struct token *token, const char *text) {
    return token->length == strlen(text) && memcmp(token->text, text, token->length) == 0;
}

bool token_is_one_of(const struct token *token, const char *texts) {
    for (size_t length = 0; *texts; texts += length + (texts[length] == ' ')) {
        length = strcspn(texts, " ");
        if (length == token->length && memcmp(token->text, texts, length) == 0) {
            return true;
        }
    }
    return false;
}

bool is_name(const struct token *token) {
    return is_name_character(*token->text) && !isdigit((unsigned char)*token->text);
}

const char *token_text(const struct token *token, struct arena *arena) {
    return arena_format(arena, "%.*s", (int)token->length, token->text);
}

size_t end_of_group(const token_list *tokens, size_t index) {
    for (size_t depth = 0; index + 1 < tokens->count; index++) {
        depth += token_is_one_of(&tokens->items[index], "( [ {");
        depth -= depth > 0 && token_is_one_of(&tokens->items[index], ") ] }");
        if (depth == 0) {
            break;
        }
    }
    return index;
}

size_t end_of_braces(const token_list *tokens, size_t start) {
    while (start + 1 < tokens->count && !token_is(&tokens->items[start], "{")) {
        start++;
    }
    return end_of_group(tokens, start);
}
