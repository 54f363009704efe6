#include "results/source_text.h"

#include "base/digest.h"
#include "base/os/files.h"
#include "base/storage.h"

enum { LARGEST_SOURCE = 64 << 20, LONGEST_LINE = 200 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct source_text source_text_read(const char *path) {
    size_t size = file_size(path);
    char *content =
        size > 0 && size <= LARGEST_SOURCE ? file_read(path, &size, &(struct failure){{0}}) : NULL;
    return content ? (struct source_text){format_digest(digest_bytes(0, content, size)), content}
                   : (struct source_text){{{0}}};
}

void source_text_free(struct source_text *source) {
    free(source->content);
    *source = (struct source_text){{{0}}};
}

const char *source_line_at(const struct source_text *source, size_t number, struct arena *arena) {
    const char *at = text_or(source->content, "");
    at += text_starts_with(at, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (size_t i = 1; i < number && *at; i++) {
        at += strcspn(at, "\n");
        at += *at != '\0';
    }
    if (!*at || number == 0) {
        return NULL;
    }
    char line[LONGEST_LINE] = "";
    for (const char *end = at + size_min(strcspn(at, "\r\n"), LONGEST_LINE); at < end; at++) {
        text_append(line, sizeof line, *at == '\t' ? "    " : "%c", *at);
    }
    return text_or(arena_text(arena, line), " ");
}

const char *source_statement_at(const struct source_text *source, size_t number,
                                struct arena *arena) {
    const char *line = text_or(source_line_at(source, number, arena), "");
    return text_or(line + strspn(line, " "), NULL);
}
