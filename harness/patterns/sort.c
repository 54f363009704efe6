#include "patterns/sort.h"

#include "base/storage.h"

#include <stdlib.h>
#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

/* A radix sort from the lowest digit up, which passes over those that all keys share. */
void sort_keys(uint64_t *keys, size_t count) {
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++) {
        differing |= keys[i] ^ keys[0];
    }
    uint64_t *scratch = must_allocate(count, sizeof *scratch);
    uint64_t *from = keys;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((differing >> shift) % DIGITS == 0) {
            continue;
        }
        size_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++) {
            starts[(from[i] >> shift) % DIGITS + 1]++;
        }
        for (size_t digit = 1; digit < DIGITS; digit++) {
            starts[digit] += starts[digit - 1];
        }
        uint64_t *to = from == keys ? scratch : keys;
        for (size_t i = 0; i < count; i++) {
            to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
        }
        from = to;
    }
    if (from != keys) {
        memcpy(keys, from, count * sizeof *keys);
    }
    free(scratch);
}
