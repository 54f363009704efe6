#include "budget_json.h"

#include "results.h"

#include <math.h>

struct cost {
    double n, ns; /* NAN where unknown */
};

static double typical_ns(const json_t *entry) {
    return entry_was_timed(entry) ? number_at(entry, "ns_per_frame") : NAN;
}

static double p99_ns(const json_t *entry) {
    return entry_was_timed(entry) ? number_at(json_object_get(entry, "frame_ns"), "p99") : NAN;
}

static json_t *size_or_null(double n) {
    return n >= 0 && n < 1e18 ? json_integer(llround(n)) : json_null();
}

/* Along a power law through both, to the two digits that this is worth. */
static double interpolate(struct cost fits, struct cost exceeds, double budget_ns) {
    double n =
        fits.n * pow(exceeds.n / fits.n, log(budget_ns / fits.ns) / log(exceeds.ns / fits.ns));
    double unit = fmax(1, pow(10, floor(log10(n)) - 1));
    return isnan(n) ? NAN : fmax(fits.n, floor(n / unit + 1e-9) * unit);
}

/* It stops at the first size that is over the budget, even if a larger one is within it. */
static json_t *capacity_to_json(const struct series *sizes, size_t index, double budget_ns,
                                double (*time_of)(const json_t *entry)) {
    struct cost fits = {NAN, NAN};
    struct cost smaller_fits = fits;
    struct cost exceeds = fits;
    for (size_t i = 0; i < sizes->count && isnan(exceeds.n); i++) {
        const json_t *entry = json_array_get(entries_at(&sizes->points[i]), index);
        struct cost cost = {sizes->points[i].position, time_of(entry)};
        smaller_fits = cost.n == fits.n ? smaller_fits : fits;
        if (cost.ns <= budget_ns) {
            fits = cost;
        } else if (cost.ns > budget_ns || typical_ns(entry) > budget_ns) {
            exceeds = cost;
            fits = smaller_fits; /* a size that was measured twice has to fit twice */
        }
    }
    return json_pack("{sososo}", "fits", size_or_null(fits.n), "exceeds", size_or_null(exceeds.n),
                     "estimate", size_or_null(interpolate(fits, exceeds, budget_ns)));
}

json_t *budget_to_json(const struct series *sizes, double budget_ns) {
    const json_t *entries = entries_at(sizes->points);
    json_t *capacities = json_array();
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_array_append_new(
            capacities, json_pack("{sssoso}", "label", entry_label(json_array_get(entries, i)),
                                  "typical", capacity_to_json(sizes, i, budget_ns, typical_ns),
                                  "p99", capacity_to_json(sizes, i, budget_ns, p99_ns)));
    }
    json_t *budget = series_to_json(sizes);
    put(budget, "entries", capacities);
    return budget;
}
