/* Keeps blocks at the same place within their cache lines from run to run.
 *
 * A block whose size depends on the arguments or the environment moves all later ones by some
 * multiple of 16 bytes, which can double an array's misses. So a filler comes before a large block,
 * and now and then within a run of small ones. A few small blocks stay as close as they would be,
 * since they may share a line between threads. */
#include "blocks.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

/* Of the GNU C library's allocator. */
enum { CHUNK_STEP = 16, CHUNK_OVERHEAD = 8, SMALLEST_CHUNK = 32 };
/* A probe of this size seldom fits a hole, and so finds the top of the heap. */
enum { TOP_PROBE_BYTES = 96 << 10 };
enum { MOST_PROBES = 4, SHORTEST_RUN = 16 };

__attribute__((weak, visibility("default"))) void *
cd_libc_malloc(size_t bytes) __asm__("__libc_malloc");

/* Takes a block to see where it lies. If that is not `place` bytes into a `span`, the block's start
 * stays as a filler, and the result is false. */
static bool cd_probe(size_t bytes, size_t place, size_t span) {
    void *probe = malloc(bytes);
    if (!probe) {
        return true;
    }
    size_t gap = (place - (uintptr_t)probe) % span;
    bool is_in_heap = malloc_usable_size(probe) % CHUNK_STEP == CHUNK_OVERHEAD;
    if (is_in_heap && gap > 0) {
        // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the filler must stay
        return !realloc(probe, (gap < SMALLEST_CHUNK ? gap + span : gap) - CHUNK_OVERHEAD);
    }
    /* To free a large mapped block would raise the size from which blocks are mapped. */
    void *shrunk = is_in_heap ? NULL : realloc(probe, 1);
    free(shrunk ? shrunk : probe);
    return true;
}

void cd_settle_heap_phase(size_t bytes, unsigned number) {
    bool is_large = bytes >= LARGE_BLOCK_BYTES, is_power_of_two = (number & (number - 1)) == 0;
    if ((!is_large && (number < SHORTEST_RUN || !is_power_of_two)) || malloc != cd_libc_malloc) {
        return;
    }
    int error = errno;
    /* A few large blocks get a fixed set too, which settles the sets of those that follow. Their
     * sets differ, or they would conflict. */
    if (is_power_of_two) {
        cd_probe(TOP_PROBE_BYTES, HEAP_PHASE + (size_t)number * 37 * LINE_BYTES,
                 is_large ? SET_SPAN : LINE_BYTES);
    }
    /* Many blocks of one size take all places in turn, as they do without fillers. */
    size_t phase = HEAP_PHASE + (number < SHORTEST_RUN ? 0 : (size_t)number * CHUNK_STEP);
    for (int i = 0; is_large && i < MOST_PROBES && !cd_probe(bytes, phase, LINE_BYTES); i++) {
    }
    errno = error;
}
