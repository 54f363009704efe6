/* Blocks from a mimalloc heap of its own, by the call for small sizes. Free lists are kept page by
 * page, so blocks that are taken together lie together. It loses to the calls, and to the list of
 * live objects that any allocator needs beside it. */
#include "block_pool.hpp"

#include <mimalloc.h>

namespace {

struct Blocks {
    explicit Blocks(size_t) : heap(mi_heap_new()) {
        if (!heap) {
            throw std::bad_alloc();
        }
    }

    ~Blocks() {
        mi_heap_destroy(heap);
    }

    void *take() {
        return mi_heap_malloc_small(heap, sizeof(Block));
    }

    void give_back(void *block) {
        mi_free(block);
    }

    mi_heap_t *heap;
};

} // namespace

CD_VARIANT(pool, mimalloc, operations_of<Blocks>, .kind = CD_PEER,
           .summary = "a mimalloc block for each object",
           .library = "mimalloc " CD_TEXT(MI_MALLOC_VERSION), .untraced = "mimalloc's own lists",
           .allocates_elsewhere = true,
           .loses = "Kills, which must update the array of live objects; and animating, since the "
                    "blocks are scattered",
           .phrase = "a mimalloc block for each object");
