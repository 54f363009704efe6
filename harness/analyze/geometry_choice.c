#include "analyze/geometry_choice.h"

#include "common/storage.h"
#include "common/text.h"
#include "machine/cache_spec.h"
#include "platform/pages.h"

_Static_assert((int)CACHE_LEVEL_LIMIT <= (int)LEVEL_LIMIT, "the model must hold every level");

enum { USUAL_LINE = 64, INNER_WAYS = 8, OUTER_WAYS = 16, TLB_ENTRIES = 2048 };

static bool shape_cache(struct cache_shape *shape, const struct cache *cache,
                        struct failure *failure) {
    size_t line_bytes = cache->line_bytes ? cache->line_bytes : USUAL_LINE;
    size_t lines = effective_bytes(*cache) / line_bytes;
    size_t ways = cache->ways == FULLY_ASSOCIATIVE ? lines : (size_t)cache->ways;
    if (cache->ways == 0) {
        ways = size_min(lines, cache->level == 1 ? INNER_WAYS : OUTER_WAYS);
    }
    if (line_bytes < SHORTEST_LINE || line_bytes > LONGEST_LINE ||
        (line_bytes & (line_bytes - 1)) != 0 || ways == 0 || ways > lines || lines >= UINT32_MAX) {
        return FAIL(failure, "no cache can have %s in %zu ways of %zu-byte lines, as given for L%u",
                    format_bytes((double)cache->bytes).text, ways, line_bytes, cache->level);
    }
    *shape = (struct cache_shape){cache->level, lines / ways, ways, line_bytes,
                                  .assumed = cache->ways == 0 || cache->line_bytes == 0};
    return true;
}

bool choose_geometry(struct geometry *geometry, const struct topology *topology,
                     const char *tlb_spec, struct failure *failure) {
    if (topology->cache_count == 0) {
        return FAIL(failure, "the caches are unknown; give them as in --caches L1=48K/12,L2=2M/16");
    }
    geometry->level_count = topology->cache_count;
    for (size_t i = 0; i < topology->cache_count; i++) {
        if (!shape_cache(&geometry->levels[i], &topology->caches[i], failure)) {
            return false;
        }
    }
    struct tlb tlb = {TLB_ENTRIES, INNER_WAYS,
                      topology->is_this_machine ? page_size() : SMALL_PAGE};
    if (tlb_spec && !parse_tlb_spec(&tlb, tlb_spec, failure)) {
        return false;
    }
    geometry->tlb = (struct cache_shape){0, tlb.entries / tlb.ways, tlb.ways, tlb.page_bytes,
                                         .assumed = !tlb_spec};
    return true;
}
