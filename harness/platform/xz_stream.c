#include "platform/xz_stream.h"

#include "common/storage.h"

#include <errno.h>
#include <lzma.h>
#include <stdlib.h>

enum { FIRST_BYTE = 0xfd };

struct unpacker {
    FILE *packed;
    lzma_stream lzma;
    lzma_ret state;
    uint8_t input[BUFSIZ];
};

bool looks_like_xz(FILE *stream) {
    return ungetc(getc(stream), stream) == FIRST_BYTE;
}

static ssize_t unpack(void *cookie, char *bytes, size_t size) {
    struct unpacker *unpacker = cookie;
    lzma_stream *lzma = &unpacker->lzma;
    lzma->next_out = (uint8_t *)bytes;
    lzma->avail_out = size;
    while (unpacker->state == LZMA_OK && lzma->avail_out > 0) {
        if (lzma->avail_in == 0) {
            lzma->next_in = unpacker->input;
            lzma->avail_in = fread(unpacker->input, 1, sizeof unpacker->input, unpacker->packed);
        }
        unpacker->state = lzma_code(lzma, lzma->avail_in ? LZMA_RUN : LZMA_FINISH);
    }
    bool too_big = lzma->total_out > MOST_UNPACKED_BYTES || unpacker->state == LZMA_MEMLIMIT_ERROR;
    if (too_big || (unpacker->state != LZMA_OK && unpacker->state != LZMA_STREAM_END)) {
        errno = too_big ? EFBIG : EBADMSG;
        return -1;
    }
    return (ssize_t)(size - lzma->avail_out);
}

static int end_unpacking(void *cookie) {
    lzma_end(&((struct unpacker *)cookie)->lzma);
    free(cookie);
    return 0;
}

FILE *xz_stream_open(FILE *packed) {
    struct unpacker *unpacker = must_allocate(1, sizeof *unpacker);
    unpacker->packed = packed;
    unpacker->state = lzma_stream_decoder(&unpacker->lzma, MOST_UNPACKED_BYTES, LZMA_CONCATENATED);
    FILE *stream =
        fopencookie(unpacker, "r", (cookie_io_functions_t){.read = unpack, .close = end_unpacking});
    if (!stream) {
        out_of_memory();
    }
    return stream;
}
