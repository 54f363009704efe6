#include "base/os/xz_stream.h"

#include <errno.h>
#include <lzma.h>
#include <stdlib.h>

enum { FIRST_BYTE = 0xfd, MOST_DECODER_BYTES = 1 << 30 };
/* The last of the fast levels, since a file is packed again at every checkpoint. */
enum { PACKING_LEVEL = 3 };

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
    if (unpacker->state != LZMA_OK && unpacker->state != LZMA_STREAM_END) {
        errno = unpacker->state == LZMA_MEMLIMIT_ERROR ? ENOMEM : EBADMSG;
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
    unpacker->state = lzma_stream_decoder(&unpacker->lzma, MOST_DECODER_BYTES, LZMA_CONCATENATED);
    FILE *stream =
        fopencookie(unpacker, "r", (cookie_io_functions_t){.read = unpack, .close = end_unpacking});
    if (!stream) {
        out_of_memory();
    }
    return stream;
}

void xz_append(struct buffer *packed, const char *text, size_t size) {
    size_t room = lzma_stream_buffer_bound(size);
    size_t used = 0;
    if (lzma_easy_buffer_encode(PACKING_LEVEL, LZMA_CHECK_CRC64, NULL, (const uint8_t *)text, size,
                                buffer_append(packed, room), &used, room) != LZMA_OK) {
        out_of_memory();
    }
    packed->used -= room - used;
}
