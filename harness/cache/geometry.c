#include "cache/geometry.h"

#include "base/os/pages.h"
#include "base/storage.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* 48K, 1.25M, 32KiB; a K is 1,024 here. */
static bool parse_cache_size(char *text, size_t *bytes) {
    static const char units[] = "KMG";
    char *suffix = text + strspn(text, "0123456789.");
    const char *unit = *suffix ? strchr(units, toupper((unsigned char)*suffix)) : NULL;
    const char *rest = suffix + (unit != NULL);
    bool spelled_right = !*rest || text_equal(rest, "B") || (unit && text_equal(rest, "iB"));
    *suffix = '\0';
    double value = 0;
    if (!spelled_right || !parse_number(text, &value)) {
        return false;
    }
    value = ldexp(value, unit ? 10 * (int)(unit - units + 1) : 0);
    *bytes = (size_t)fmin(value, 0x1p50);
    return value >= 1024 && value <= 0x1p36;
}

static bool parse_cache(char *text, struct cache *cache) {
    const char *name = text_split(&text, '=');
    if (!text || toupper((unsigned char)name[0]) != 'L' || name[1] < '1' ||
        name[1] > '0' + CACHE_LEVEL_LIMIT || (name[2] && !text_equal(name + 2, "d"))) {
        return false;
    }
    *cache = (struct cache){.level = (unsigned)(name[1] - '0')};
    char *size = text_split(&text, '/');
    const char *ways_text = text_split(&text, '/');
    double ways = 0;
    double line = 0;
    if (!parse_cache_size(size, &cache->bytes) ||
        (ways_text && (!parse_count(ways_text, &ways) || ways < 1 || ways > 65536)) ||
        (text && (!parse_count(text, &line) || line < 16 || line > 1024))) {
        return false;
    }
    cache->ways = (int)ways;
    cache->line_bytes = (unsigned)line;
    return (cache->line_bytes & (cache->line_bytes - 1)) == 0;
}

bool apply_cache_spec(struct topology *topology, const char *spec, struct failure *failure) {
    char *copy = must_copy(spec, strlen(spec) + 1, 1);
    struct cache inner = {0};
    bool valid = true;
    topology->cache_count = 0;
    for (char *rest = copy; valid && rest;) {
        struct cache cache = {0};
        valid = parse_cache(text_split(&rest, ','), &cache) && cache.level > inner.level &&
                cache.bytes > inner.bytes;
        if (valid) {
            topology->caches[topology->cache_count++] = inner = cache;
        }
    }
    free(copy);
    return valid ||
           FAIL(
               failure,
               "--caches takes LEVEL=SIZE[/WAYS[/LINE]] for each level from the smallest up, as in "
               "L1=48K/12,L2=2M/16,L3=30M/12, not '%.200s'",
               spec);
}

/* ENTRIES[/WAYS[/PAGE]]. What it leaves out stays as it is. */
static bool parse_tlb_spec(struct tlb *tlb, const char *spec, struct failure *failure) {
    char *copy = must_copy(spec, strlen(spec) + 1, 1);
    char *rest = copy;
    const char *entries_text = text_split(&rest, '/');
    const char *ways_text = text_split(&rest, '/');
    double entries = 0;
    bool valid = parse_count(entries_text, &entries) && entries >= 1 && entries <= 65536;
    double ways = fmin((double)tlb->ways, entries);
    valid = valid && (!ways_text || (parse_count(ways_text, &ways) && ways >= 1)) &&
            ways <= entries && (!rest || parse_cache_size(rest, &tlb->page_bytes)) &&
            (tlb->page_bytes & (tlb->page_bytes - 1)) == 0;
    free(copy);
    if (valid) {
        tlb->entries = (size_t)entries;
        tlb->ways = (size_t)ways;
    }
    return valid ||
           FAIL(failure, "--tlb takes ENTRIES[/WAYS[/PAGE]], as in 1536/12/4K, not '%.200s'", spec);
}

_Static_assert((int)CACHE_LEVEL_LIMIT <= (int)LEVEL_LIMIT, "the model must hold every level");

enum { USUAL_LINE = 64, INNER_WAYS = 8, OUTER_WAYS = 16, TLB_ENTRIES = 2048 };

/* Beyond MOST_WAYS, more ways would hardly change a miss. */
static struct cache_shape make_shape(unsigned level, size_t lines, size_t ways, size_t line_bytes) {
    size_t sets = ways > MOST_WAYS ? divide_up(lines, MOST_WAYS) : lines / ways;
    return (struct cache_shape){level, sets, size_min(ways, lines / sets), line_bytes,
                                .assumed = ways > MOST_WAYS};
}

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
    *shape = make_shape(cache->level, lines, ways, line_bytes);
    shape->assumed |= cache->ways == 0 || cache->line_bytes == 0;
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
    if (geometry->levels[0].sets * round_up(geometry->levels[0].ways, INNER_WAYS) >
        MOST_INNER_LINES) {
        return FAIL(failure,
                    "the first cache is too large to simulate; the limit is %d lines, with its "
                    "ways rounded up to a multiple of %d. Describe other caches with --caches",
                    MOST_INNER_LINES, INNER_WAYS);
    }
    struct tlb tlb = {TLB_ENTRIES, INNER_WAYS,
                      topology->is_this_machine ? page_size() : SMALL_PAGE};
    if (tlb_spec && !parse_tlb_spec(&tlb, tlb_spec, failure)) {
        return false;
    }
    geometry->tlb = make_shape(0, tlb.entries, tlb.ways, tlb.page_bytes);
    geometry->tlb.assumed |= !tlb_spec;
    return true;
}

const struct cache_model *describe_geometry(const struct geometry *geometry, struct arena *arena) {
    const struct cache_shape *tlb = &geometry->tlb;
    struct cache_model model = {
        .tlb = {shape_lines(tlb), tlb->ways, tlb->line_bytes, tlb->assumed}};
    for (size_t i = 0; i < geometry->level_count; i++) {
        const struct cache_shape *shape = &geometry->levels[i];
        *LIST_APPEND(arena, model.levels) =
            (struct modelled_cache){arena_format(arena, "L%u", shape->level),
                                    shape_bytes(shape),
                                    shape->sets,
                                    shape->ways,
                                    shape->line_bytes,
                                    shape->assumed};
    }
    return arena_copy(arena, &model, sizeof model);
}
