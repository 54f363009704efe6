/* 64-bit fingerprints that tell data apart. They are no defence against forgery. */
#ifndef HARNESS_BASE_DIGEST_H
#define HARNESS_BASE_DIGEST_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The SplitMix64 finaliser. It is a bijection, so distinct inputs stay distinct. */
static inline uint64_t scramble(uint64_t value) {
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

#define GOLDEN_STEP UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t digest_word(uint64_t digest, uint64_t word) {
    return scramble((digest + GOLDEN_STEP) * 3 + word);
}

/* Of two words, neither of which need be a digest. */
static inline uint64_t digest_pair(uint64_t first, uint64_t second) {
    return digest_word(scramble(first), second);
}

static inline uint64_t digest_bytes(uint64_t digest, const void *data, size_t size) {
    const unsigned char *bytes = data;
    uint64_t word = 0;
    size_t done = 0;
    for (; done + sizeof word <= size; done += sizeof word) {
        memcpy(&word, bytes + done, sizeof word);
        digest = digest_word(digest, word);
    }
    for (word = size; done < size; done++) {
        word = word << 8 | bytes[done];
    }
    return digest_word(digest, word);
}

static inline uint64_t digest_text(uint64_t digest, const char *text) {
    return digest_bytes(digest, text, strlen(text));
}

#endif
