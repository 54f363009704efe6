/* The `malloc` variant on another allocator: a block for each object, and an array of pointers to
 * the live ones. `Blocks` has take and give_back. */
#ifndef CACHEDUEL_POOL_BLOCK_POOL_HPP
#define CACHEDUEL_POOL_BLOCK_POOL_HPP

#include "allocator.hpp"
#include "pool/pool.h"

namespace {

struct Block {
    cd_spark spark;
    size_t index; /* in `live` */
};

inline Block *block_of(uint64_t handle) {
    return reinterpret_cast<Block *>(handle); // NOLINT(performance-no-int-to-ptr)
}

template <typename Blocks> struct BlockPool {
    static constexpr size_t lookahead = 8;

    BlockPool(const cd_allocator *allocator, size_t capacity)
        : allocator(allocator), capacity(capacity), live(allocator), blocks(capacity) {
        live.reserve(capacity);
    }

    void reclaim(Block *block) {
        Block *last = live.back();
        last->index = block->index;
        live[last->index] = last;
        live.pop_back();
        blocks.give_back(block);
    }

    bool spawn(const cd_spark *sparks, size_t count, uint64_t *handles, size_t *refused) {
        for (size_t i = 0; i < count; i++) {
            if (cd_pool_admits(&sparks[i], live.size() == capacity, &handles[i], refused)) {
                void *place = blocks.take();
                if (!place) {
                    return false;
                }
                live.push_back(new (place) Block{sparks[i], live.size()});
                handles[i] = reinterpret_cast<uintptr_t>(place);
            }
        }
        return true;
    }

    void kill(const uint64_t *handles, size_t count) {
        for (size_t i = 0; i < count; i++) {
            if (i + 2 * lookahead < count) {
                __builtin_prefetch(&block_of(handles[i + 2 * lookahead])->index, 1);
                __builtin_prefetch(&live[block_of(handles[i + lookahead])->index], 1);
                __builtin_prefetch(live[live.size() - lookahead], 1);
            }
            reclaim(block_of(handles[i]));
        }
    }

    /* Backwards, so that the one that fills a hole has had its turn. */
    void animate(float dt) {
        for (size_t i = live.size(); i-- > 0;) {
            if (cd_spark_animate(&live[i]->spark, dt)) {
                reclaim(live[i]);
            }
        }
    }

    size_t export_all(cd_spark *sparks) const {
        for (const Block *block : live) {
            *sparks++ = block->spark;
        }
        return live.size();
    }

    const cd_allocator *allocator;
    size_t capacity;
    Vector<Block *> live;
    Blocks blocks; /* frees them all when it goes */
};

template <typename Blocks, typename Pool = BlockPool<Blocks>>
constexpr cd_pool_operations operations_of = {
    .create = create<Pool>,
    .spawn = operation<&Pool::spawn>,
    .kill = operation<&Pool::kill>,
    .animate = operation<&Pool::animate>,
    .export_all = operation<&Pool::export_all>,
    .destroy = destroy<Pool>,
};

} // namespace

#endif
