/* plf::colony, the model of C++26's std::hive. Objects never move, and a pass jumps over each run
 * of free slots.
 *
 *   blocks: [spark][free][free][spark] ...    skip counts: [0][2][2][0] ...
 *
 * Blocks are as large as it allows, since a kill by pointer searches through them. It loses in
 * animating, where each step waits for a skip count, and in mending those counts. */
#include "allocator.hpp"
#include "pool/pool.h"

#include <plf_colony.h>

namespace {

using Colony = plf::colony<cd_spark, Allocator<cd_spark>>;

plf::colony_limits block_sizes_for(size_t capacity) {
    plf::colony_limits allowed = Colony::block_capacity_hard_limits();
    size_t size = std::clamp(capacity, allowed.min, allowed.max);
    return {size, size};
}

struct Pool {
    Pool(const cd_allocator *allocator, size_t capacity)
        : allocator(allocator), capacity(capacity),
          sparks(block_sizes_for(capacity), Allocator<cd_spark>(allocator)) {
        sparks.reserve(capacity);
    }

    bool spawn(const cd_spark *newcomers, size_t count, uint64_t *handles, size_t *refused) {
        return has_memory_for([&] {
            for (size_t i = 0; i < count; i++) {
                if (cd_pool_admits(&newcomers[i], sparks.size() == capacity, &handles[i],
                                   refused)) {
                    handles[i] = reinterpret_cast<uintptr_t>(&*sparks.insert(newcomers[i]));
                }
            }
        });
    }

    void kill(const uint64_t *handles, size_t count) {
        for (size_t i = 0; i < count; i++) {
            // NOLINTNEXTLINE(performance-no-int-to-ptr)
            sparks.erase(sparks.get_iterator(reinterpret_cast<cd_spark *>(handles[i])));
        }
    }

    void animate(float dt) {
        for (auto spark = sparks.begin(); spark != sparks.end();) {
            if (cd_spark_animate(&*spark, dt)) {
                spark = sparks.erase(spark);
            } else {
                ++spark;
            }
        }
    }

    size_t export_all(cd_spark *exported) const {
        std::copy(sparks.begin(), sparks.end(), exported);
        return sparks.size();
    }

    const cd_allocator *allocator;
    size_t capacity;
    Colony sparks;
};

constexpr cd_pool_operations operations = {
    .create = create<Pool>,
    .spawn = operation<&Pool::spawn>,
    .kill = operation<&Pool::kill>,
    .animate = operation<&Pool::animate>,
    .export_all = operation<&Pool::export_all>,
    .destroy = destroy<Pool>,
};

} // namespace

CD_VARIANT(
    pool, colony, operations, .kind = CD_PEER, .summary = "a plf::colony of objects",
    .library = "plf::colony",
    .loses =
        "Animating, where each step waits for a skip count. Kills must also update those counts",
    .phrase = "a plf::colony");
