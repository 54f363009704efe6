/* Loops whose accesses and misses arithmetic can tell. Each goes once through memory of its own. */
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES = 1 << 20, LINE = 64 };

#define FOR_LINES(block) for (char *line = (block); line < (block) + BYTES; line += LINE)
#define LOOP __attribute__((noinline)) static void

#ifdef __aarch64__
#include <arm_neon.h>

#define USE(vector) __asm__ volatile("" : : "w"(vector))

LOOP load_structures(char *block) {
    FOR_LINES(block) {
        uint8x16x4_t parts = vld4q_u8((uint8_t *)line);
        USE(parts.val[0] + parts.val[3]);
    }
}

LOOP load_across_lines(char *block) {
    for (char *line = block; line < block + BYTES; line += 2 * LINE) {
        uint32x4x3_t parts = vld3q_u32((uint32_t *)(line + LINE / 2));
        USE(parts.val[0] + parts.val[2]);
    }
}

LOOP load_lanes(char *block) {
    for (char *line = block; line < block + BYTES; line += 2 * LINE) {
        uint32x4x2_t parts = vld2q_dup_u32((uint32_t *)(line + LINE - 8));
        USE(parts.val[0] + parts.val[1]);
    }
}

LOOP store_pairs(char *block) {
    for (char *at = block; at < block + BYTES;) {
        __asm__ volatile("stp xzr, xzr, [%0], #16" : "+r"(at) : : "memory");
    }
}
#endif

LOOP load_words(char *block) {
    for (size_t i = 0; i < BYTES / sizeof(uint64_t); i++) {
        (void)((volatile uint64_t *)block)[i];
    }
}

LOOP store_bytes(char *block) {
    FOR_LINES(block) {
        *(volatile char *)line = 1;
    }
}

LOOP add_atomically(char *block) {
    FOR_LINES(block) {
        atomic_fetch_add((atomic_int *)line, 1);
    }
}

LOOP fill(char *block) {
    memset(block, 1, BYTES);
    __asm__ volatile("" : : "r"(block) : "memory");
}

static char *new_block(void) {
    return aligned_alloc(LINE, BYTES);
}

int main(void) {
#ifdef __aarch64__
    load_structures(new_block());
    load_across_lines(new_block());
    load_lanes(new_block());
    store_pairs(new_block());
#endif
    load_words(new_block());
    store_bytes(new_block());
    add_atomically(new_block());
    fill(new_block());
}
