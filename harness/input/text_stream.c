#include "text_stream.h"

#include <errno.h>
#include <string.h>

static bool starts_with(const struct text_stream *text, const char *mark) {
    return text->raw_count >= strlen(mark) && memcmp(text->raw, mark, strlen(mark)) == 0;
}

static void drop_raw(struct text_stream *text, size_t bytes) {
    memmove(text->raw, text->raw + bytes, text->raw_count -= bytes);
}

static bool take_byte_order_mark(struct text_stream *text, struct failure *failure) {
    text->started = true;
    bool little = starts_with(text, "\xff\xfe");
    if (!little && !starts_with(text, "\xfe\xff")) {
        drop_raw(text, starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
        return true;
    }
    drop_raw(text, 2);
    text->converter = iconv_open("UTF-8", little ? "UTF-16LE" : "UTF-16BE");
    text->converts = (intptr_t)text->converter != -1;
    return text->converts || FAIL(failure, "this system cannot read UTF-16; save it as UTF-8");
}

/* Leaves no text only at the end of the stream. */
static bool refill(struct text_stream *text, struct failure *failure) {
    text->raw_count +=
        fread(text->raw + text->raw_count, 1, RAW_BYTES - text->raw_count, text->stream);
    if (ferror(text->stream)) {
        return FAIL(failure, "%s", strerror(errno));
    }
    if (!text->started && !take_byte_order_mark(text, failure)) {
        return false;
    }
    char *from = text->raw;
    char *to = text->text;
    size_t left = text->raw_count;
    if (text->converts) {
        iconv(text->converter, &from, &left, &to, &(size_t){sizeof text->text});
    } else {
        to = mempcpy(to, from, left);
        left = 0;
    }
    text->at = 0;
    text->end = (size_t)(to - text->text);
    drop_raw(text, text->raw_count - left);
    return text->end > 0 || left == 0 || FAIL(failure, "this is not valid UTF-16");
}

enum line_result text_stream_append_line(struct text_stream *text, struct buffer *line,
                                         struct failure *failure) {
    enum line_result result = LINE_NONE_LEFT;
    text->line_number++;
    for (bool ended = false; !ended;) {
        if (text->at == text->end && !refill(text, failure)) {
            return LINE_BAD;
        }
        if (text->at == text->end) {
            break;
        }
        const char *start = text->text + text->at;
        bool ends_the_last = text->after_return && *start == '\n';
        text->after_return = false;
        if (ends_the_last) {
            text->at++;
            continue;
        }
        size_t length = 0;
        while (text->at + length < text->end && start[length] != '\n' && start[length] != '\r' &&
               start[length] != '\0') {
            length++;
        }
        ended = text->at + length < text->end;
        if (ended && start[length] == '\0') {
            describe_failure(failure, "a zero byte; a trace is text in UTF-8, or in UTF-16 with a "
                                      "byte order mark");
            return LINE_BAD;
        }
        if (line->used + length > LONGEST_LINE) {
            describe_failure(failure, "longer than %d bytes", LONGEST_LINE);
            return LINE_BAD;
        }
        memcpy(buffer_append(line, length), start, length);
        text->after_return = ended && start[length] == '\r';
        text->at += length + ended;
        result = LINE_READ;
    }
    *(char *)buffer_append(line, 1) = '\0';
    line->used--;
    return result;
}

void text_stream_close(struct text_stream *text) {
    if (text->converts) {
        iconv_close(text->converter);
    }
}
