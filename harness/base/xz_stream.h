/* Reads and writes .xz through liblzma. */
#ifndef HARNESS_BASE_XZ_STREAM_H
#define HARNESS_BASE_XZ_STREAM_H

#include "base/storage.h"

#include <stdio.h>

/* By its first byte, which no text has, and which is put back. */
bool looks_like_xz(FILE *stream);

/* Closing it leaves `packed` open. */
struct xz_reader *xz_open(FILE *packed);
void xz_close(struct xz_reader *reader);
/* For a text_stream. It fails with EBADMSG if the data is damaged or cut short, and with ENOMEM if
 * unpacking it needs over 1 GiB. */
size_t xz_read(void *reader, char *bytes, size_t size);

/* Appends the text as an xz stream. A file can hold several, one after the other. */
void xz_append(struct buffer *packed, const char *text, size_t size);

#endif
