#include "limit.h"

#include "json_values.h"

#include <math.h>

/* One level, as the source of some of a frame's bytes. */
struct supply {
    const char *name;
    double bytes;
    double probed_gb_per_s;
};

/* Between the two nearest points; beyond the ends, that of the end. */
static double probed_at(const json_t *points, const char *key, double bytes) {
    size_t above = 0;
    while (above + 1 < json_array_size(points) &&
           number_at(json_array_get(points, above), "bytes") < bytes) {
        above++;
    }
    const json_t *high = json_array_get(points, above);
    const json_t *low = json_array_get(points, above - (above > 0));
    double span = log(number_at(high, "bytes") / number_at(low, "bytes"));
    double along = span > 0 ? fmin(1, log(bytes / number_at(low, "bytes")) / span) : 0;
    return number_at(low, key) * pow(number_at(high, key) / number_at(low, key), along);
}

/* A level slows down as it fills, so the one that holds the working set is taken at that size. Any
 * other is taken well clear of both its ends. */
static double size_to_probe(double inner_bytes, double own_bytes, double working_set) {
    if (working_set > inner_bytes && working_set <= own_bytes) {
        return working_set;
    }
    return inner_bytes > 0 ? fmin(4 * inner_bytes, sqrt(inner_bytes * own_bytes)) : own_bytes / 2;
}

/* Level `index` of the model, or memory after the last. */
static struct supply supply_from(const json_t *shapes, size_t index, const json_t *cache,
                                 const json_t *points) {
    const json_t *own = json_array_get(shapes, index);
    const json_t *inner = json_array_get(shapes, index - 1);
    const json_t *inner_misses = json_array_get(json_object_get(cache, "levels"), index - 1);
    double size = size_to_probe(inner ? number_at(inner, "bytes") : 0,
                                own ? number_at(own, "bytes") : INFINITY,
                                number_at(cache, "working_set_bytes"));
    double written = number_at(cache, "written_share");
    return (struct supply){
        own ? text_at(own, "name") : "memory",
        inner ? number_at(inner_misses, "misses_per_frame") * number_at(inner, "line_bytes")
              : number_at(cache, "fetched_bytes_per_frame") * number_at(cache, "line_utilization"),
        1 / ((1 - written) / probed_at(points, "read_gb_per_s", size) +
             written / probed_at(points, "read_write_gb_per_s", size))};
}

static void add_limit(json_t *entry, const json_t *shapes, const json_t *points) {
    const json_t *cache = json_object_get(entry, "cache");
    double ns_per_frame = number_at(entry, "ns_per_frame");
    struct supply tightest = {0};
    double least_ns = 0;
    for (size_t i = 0; json_is_object(cache) && i <= json_array_size(shapes); i++) {
        struct supply supply = supply_from(shapes, i, cache, points);
        if (supply.bytes / supply.probed_gb_per_s > least_ns) {
            least_ns = supply.bytes / supply.probed_gb_per_s;
            tightest = supply;
        }
    }
    if (least_ns > 0 && ns_per_frame > 0) {
        put(entry, "limit",
            json_pack("{sososososo}", "level", text_or_null(tightest.name), "bytes_per_frame",
                      figure_or_null(tightest.bytes), "gb_per_s",
                      figure_or_null(tightest.bytes / ns_per_frame), "probed_gb_per_s",
                      figure_or_null(tightest.probed_gb_per_s), "share",
                      figure_or_null(least_ns / ns_per_frame)));
        json_object_del(json_object_get(entry, "unmeasured"), "limit");
    }
}

void add_limits_to_duel(json_t *duel, const json_t *results) {
    const json_t *points = json_object_get(json_object_get(results, "probe"), "points");
    const json_t *shapes = json_object_get(json_object_get(duel, "cache_model"), "levels");
    const json_t *entries = json_object_get(duel, "entries");
    for (size_t i = 0; json_array_size(points) > 0 && i < json_array_size(entries); i++) {
        add_limit(json_array_get(entries, i), shapes, points);
    }
}

void add_limits(json_t *results) {
    const json_t *duels = json_object_get(results, "duels");
    for (size_t i = 0; i < json_array_size(duels); i++) {
        add_limits_to_duel(json_array_get(duels, i), results);
    }
}
