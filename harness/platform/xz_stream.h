/* Reads .xz through liblzma. */
#ifndef HARNESS_PLATFORM_XZ_STREAM_H
#define HARNESS_PLATFORM_XZ_STREAM_H

#include <stdbool.h>
#include <stdio.h>

enum { MOST_UNPACKED_BYTES = 1 << 30 };

/* By its first byte, which no text has, and which is put back. */
bool looks_like_xz(FILE *stream);

/* A stream of what `packed` holds; closing it leaves that open. A read fails with EBADMSG if the
 * data is damaged or cut short, and with EFBIG past MOST_UNPACKED_BYTES. */
FILE *xz_stream_open(FILE *packed);

#endif
