#include "cache/slabs.h"

#include "base/os/pages.h"
#include "base/storage.h"

#include <assert.h>

enum { ALIGNMENT = 64 };

static size_t slab_bytes(size_t slab) {
    return (size_t)1 << (16 + slab);
}

void *slab_allocate(struct slabs *slabs, size_t bytes) {
    assert(bytes <= slab_bytes(0));
    bytes = round_up(bytes, ALIGNMENT);
    if (slabs->count == 0 || slabs->used + bytes > slab_bytes(slabs->count - 1)) {
        slabs->slabs[slabs->count] = pages_map_table(slab_bytes(slabs->count));
        slabs->count++;
        slabs->used = 0;
    }
    slabs->used += bytes;
    return slabs->slabs[slabs->count - 1] + slabs->used - bytes;
}

void slabs_free(struct slabs *slabs) {
    for (size_t slab = 0; slab < slabs->count; slab++) {
        pages_unmap(slabs->slabs[slab], slab_bytes(slab));
    }
}
