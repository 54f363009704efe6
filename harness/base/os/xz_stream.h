/* Reads and writes .xz through liblzma. */
#ifndef HARNESS_BASE_OS_XZ_STREAM_H
#define HARNESS_BASE_OS_XZ_STREAM_H

#include "base/storage.h"

#include <stdio.h>

/* By its first byte, which no text has, and which is put back. */
bool looks_like_xz(FILE *stream);

/* A stream of what `packed` holds; closing it leaves that open. A read fails with EBADMSG if the
 * data is damaged or cut short, and with ENOMEM if unpacking it needs over 1 GiB. */
FILE *xz_stream_open(FILE *packed);

/* Appends the text as an xz stream. A file can hold several, one after the other. */
void xz_append(struct buffer *packed, const char *text, size_t size);

#endif
