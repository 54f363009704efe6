#include "base/text_stream.h"

#include "base/os/utf16.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>

/* --- What a file is, when it is not the text that was expected. */

#define SIGNATURE(offset, bytes) offset, bytes, sizeof(bytes) - 1
#define PACKED_BY(program) "it is compressed with " program "; unpack it with `" program " -dk`"

static const struct {
    size_t offset;
    const char *bytes;
    size_t length;
    const char *description;
} formats[] = {
    {SIGNATURE(0, "\x1f\x8b"), PACKED_BY("gzip")},
    {SIGNATURE(4, "1AY&SY"), PACKED_BY("bzip2")},
    {SIGNATURE(0, "\x28\xb5\x2f\xfd"), PACKED_BY("zstd")},
    {SIGNATURE(0, "\xfd"
                  "7zXZ"),
     PACKED_BY("xz")},
    {SIGNATURE(0, "PK\3\4"),
     "it is a zip archive or a workbook; unpack it, or save the sheet as CSV"},
    {SIGNATURE(0, "7z\xbc\xaf"), "it is a 7-Zip archive; unpack it"},
    {SIGNATURE(257, "ustar\0"), "it is a tar archive; unpack it with `tar xf`"},
    {SIGNATURE(257, "ustar  \0"), "it is a tar archive; unpack it with `tar xf`"},
    {SIGNATURE(0, "\xd0\xcf\x11\xe0"), "it is a workbook; save the sheet as CSV"},
    {SIGNATURE(0, "PAR1\x15"), "it is a Parquet file; save it as CSV"},
    {SIGNATURE(0, "\xff\xfe\0\0"), "it is in UTF-32; save it as UTF-8"},
    {SIGNATURE(0, "\0\0\xfe\xff"), "it is in UTF-32; save it as UTF-8"},
    {SIGNATURE(0, "{\\rtf"), "it is rich text; save it as plain text"},
    {SIGNATURE(0, "version https://git-lfs"),
     "it is a Git LFS pointer; fetch the file with `git lfs pull`"},
};

/* From its first bytes: what it is and what to do, or NULL if it may be text. */
static const char *describe_other_format(const char *start, size_t size) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (size >= formats[i].offset + formats[i].length &&
            memcmp(start + formats[i].offset, formats[i].bytes, formats[i].length) == 0) {
            return formats[i].description;
        }
    }
    return NULL;
}

/* --- Reads the text in pieces. */

#define ZERO_BYTE "a zero byte; save it as text in UTF-8, or in UTF-16 with a byte order mark"

static bool starts_with(const struct text_stream *text, const char *mark) {
    return text->raw_count >= strlen(mark) && memcmp(text->raw, mark, strlen(mark)) == 0;
}

static void drop_raw(struct text_stream *text, size_t bytes) {
    memmove(text->raw, text->raw + bytes, text->raw_count -= bytes);
}

static void take_byte_order_mark(struct text_stream *text) {
    text->started = true;
    text->little_endian = starts_with(text, "\xff\xfe");
    text->utf16 = text->little_endian || starts_with(text, "\xfe\xff");
    drop_raw(text, text->utf16 ? 2 : starts_with(text, "\xef\xbb\xbf") ? 3 : 0);
}

/* Leaves no text only at the end of the stream. */
static bool refill(struct text_stream *text, struct failure *failure) {
    char *room = text->raw + text->raw_count;
    size_t wanted = RAW_BYTES - text->raw_count;
    size_t count = text->unpack ? text->unpack(text->unpacker, room, wanted)
                                : fread(room, 1, wanted, text->stream);
    if (count == SIZE_MAX || ferror(text->stream)) {
        text->error = errno;
        return FAIL(failure, "%s", strerror(errno));
    }
    text->raw_count += count;
    if (!text->started) {
        const char *other_format = describe_other_format(text->raw, text->raw_count);
        if (other_format) {
            return FAIL(failure, "%s", other_format);
        }
        take_byte_order_mark(text);
    }
    size_t left = 0;
    text->at = 0;
    text->end = text->raw_count;
    if (text->utf16) {
        struct utf16_conversion conversion = {text->little_endian, text->raw, text->text,
                                              text->raw_count, sizeof text->text};
        if (!utf16_to_utf8(&conversion, failure)) {
            return false;
        }
        left = conversion.from_bytes;
        text->end = (size_t)(conversion.to - text->text);
    } else {
        memcpy(text->text, text->raw, text->raw_count);
    }
    drop_raw(text, text->raw_count - left);
    return text->end > 0 || left == 0 || FAIL(failure, "this is not valid UTF-16");
}

size_t text_stream_read(struct text_stream *text, char *bytes, size_t size,
                        struct failure *failure) {
    if (text->at == text->end && !refill(text, failure)) {
        return SIZE_MAX;
    }
    size = size_min(size, text->end - text->at);
    if (memchr(text->text + text->at, '\0', size)) {
        describe_failure(failure, ZERO_BYTE);
        return SIZE_MAX;
    }
    memcpy(bytes, text->text + text->at, size);
    text->at += size;
    return size;
}

/* A crash can leave a file longer than what reached the disk. Reads on to the first other byte. */
static bool only_zeros_follow(struct text_stream *text, size_t offset) {
    for (text->at += offset; text->at < text->end;) {
        if (text->text[text->at++] != '\0' ||
            (text->at == text->end && !refill(text, &(struct failure){{0}}))) {
            return false;
        }
    }
    return true;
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
        if (line->used + length > LONGEST_LINE) {
            describe_failure(failure, "longer than %d bytes", LONGEST_LINE);
            return LINE_BAD;
        }
        memcpy(buffer_append(line, length), start, length);
        if (ended && start[length] == '\0') {
            if (text->line_number == 1 || !only_zeros_follow(text, length)) {
                describe_failure(failure, ZERO_BYTE);
                return LINE_BAD;
            }
            ended = false;
        } else {
            text->after_return = ended && start[length] == '\r';
            text->at += length + ended;
        }
        text->line_was_ended = ended;
        result = LINE_READ;
    }
    *(char *)buffer_append(line, 1) = '\0';
    line->used--;
    return result;
}
