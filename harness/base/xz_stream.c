#include "base/xz_stream.h"

#include <errno.h>
#include <lzma.h>
#include <stdlib.h>

enum { FIRST_BYTE = 0xfd, MOST_DECODER_BYTES = 1 << 30 };
/* The last of the fast levels, since a file is packed again at every checkpoint. */
enum { PACKING_LEVEL = 3 };

struct xz_reader {
    FILE *packed;
    lzma_stream lzma;
    lzma_ret state;
    uint8_t input[BUFSIZ];
};

bool looks_like_xz(FILE *stream) {
    return ungetc(getc(stream), stream) == FIRST_BYTE;
}

size_t xz_read(void *reader, char *bytes, size_t size) {
    struct xz_reader *unpacker = reader;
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
        return SIZE_MAX;
    }
    return size - lzma->avail_out;
}

struct xz_reader *xz_open(FILE *packed) {
    struct xz_reader *reader = must_allocate(1, sizeof *reader);
    reader->packed = packed;
    reader->state = lzma_stream_decoder(&reader->lzma, MOST_DECODER_BYTES, LZMA_CONCATENATED);
    return reader;
}

void xz_close(struct xz_reader *reader) {
    if (reader) {
        lzma_end(&reader->lzma);
    }
    free(reader);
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
