/* The text of a stream as UTF-8, whether it was saved so or as UTF-16. */
#ifndef HARNESS_BASE_TEXT_STREAM_H
#define HARNESS_BASE_TEXT_STREAM_H

#include "base/failure.h"
#include "base/storage.h"

#include <stdio.h>

enum { LONGEST_LINE = 1 << 20, RAW_BYTES = 1 << 16 };

/* Set `stream`, and if it is packed the next two. Leave the rest zero. */
struct text_stream {
    FILE *stream;
    /* Returns how many bytes it has given, or SIZE_MAX with errno set. */
    size_t (*unpack)(void *unpacker, char *bytes, size_t size);
    void *unpacker;

    size_t line_number;
    bool line_was_ended; /* false for a last line that lacks its end */
    int error;           /* errno, if the stream could not be read */

    bool started, after_return;
    bool utf16, little_endian;
    char raw[RAW_BYTES];
    size_t raw_count;
    char text[2 * RAW_BYTES];
    size_t at, end;
};

/* Up to `size` bytes. Returns how many, which is 0 at the end and SIZE_MAX on failure. */
size_t text_stream_read(struct text_stream *text, char *bytes, size_t size,
                        struct failure *failure);

enum line_result { LINE_READ, LINE_NONE_LEFT, LINE_BAD };

/* Appends the next line to `line`, without its end: LF, CRLF or CR. A terminator follows it, which
 * is not counted as used. */
enum line_result text_stream_append_line(struct text_stream *text, struct buffer *line,
                                         struct failure *failure);

#endif
