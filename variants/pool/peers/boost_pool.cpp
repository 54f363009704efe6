/* Blocks from boost::pool, sized for all at once and freed unordered. Its free list runs through
 * the blocks, so it loses in bursts past the cache, where taking them is a chain of misses. */
#include "block_pool.hpp"

#include <boost/pool/pool.hpp>
#include <boost/version.hpp>

namespace {

struct Blocks {
    explicit Blocks(size_t capacity) : pool(sizeof(Block), std::max<size_t>(capacity, 1)) {
    }

    void *take() {
        return pool.malloc();
    }

    void give_back(void *block) {
        pool.free(block);
    }

    boost::pool<> pool;
};

} // namespace

CD_VARIANT(pool, boost_pool, operations_of<Blocks>, .kind = CD_PEER,
           .summary = "a boost::pool block for each object", .library = "Boost " BOOST_LIB_VERSION,
           .allocates_elsewhere = true,
           .loses = "Kills, which must update the array of live objects; and animating, since the "
                    "blocks are scattered",
           .phrase = "Boost's pool allocator");
