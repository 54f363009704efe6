#include "sweep_json.h"

#include "results.h"
#include "verdict.h"

#include <stdlib.h>

/* The outcome at one value. Each set has a bit for each entry. */
struct standing {
    const struct point *point;
    uint64_t timed;
    uint64_t contending; /* not shown to be slower */
};

_Static_assert(ENTRY_LIMIT <= 64, "a set of entries is one word");

struct contest {
    struct standing *standings;
    size_t count;
};

static uint64_t only(size_t entry) {
    return UINT64_C(1) << entry;
}

static bool has_several(uint64_t set) {
    return (set & (set - 1)) != 0;
}

static struct standing standing_of_all(const struct point *point) {
    struct standing standing = {point};
    for (size_t i = 0; i < json_array_size(entries_at(point)); i++) {
        const json_t *entry = json_array_get(entries_at(point), i);
        standing.timed |= entry_was_timed(entry) ? only(i) : 0;
        standing.contending |= json_is_true(json_object_get(entry, "contender")) ? only(i) : 0;
    }
    standing.contending &= standing.timed;
    standing.contending = standing.contending ? standing.contending : standing.timed;
    return standing;
}

static bool is_baseline(const struct point *point, size_t entry) {
    return json_is_true(json_object_get(json_array_get(entries_at(point), entry), "is_baseline"));
}

static struct standing standing_of_pair(const struct point *point, size_t baseline, size_t rival) {
    const json_t *entry = json_array_get(entries_at(point), rival);
    if (!is_baseline(point, baseline) || !entry_was_timed(entry)) {
        return (struct standing){point};
    }
    const json_t *speedup = json_object_get(entry, "speedup");
    bool faster = number_at(speedup, "low") > WINNING_RATIO;
    bool slower = number_at(speedup, "high") < 1 / WINNING_RATIO;
    return (struct standing){point, only(baseline) | only(rival),
                             (faster ? 0 : only(baseline)) | (slower ? 0 : only(rival))};
}

/* Where two duels of one value disagree, the leaders of both contend. */
static void add_standing(struct contest *contest, struct standing standing) {
    struct standing *end = contest->standings + contest->count;
    if (contest->count > 0 && end[-1].point->position == standing.point->position) {
        end[-1].timed |= standing.timed;
        end[-1].contending |= standing.contending;
    } else {
        contest->standings[contest->count++] = standing;
    }
}

static json_t *labels_of(const struct standing *standing, uint64_t set) {
    json_t *labels = json_array();
    const json_t *entries = entries_at(standing->point);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        if (set & only(i)) {
            json_array_append_new(labels, json_string(entry_label(json_array_get(entries, i))));
        }
    }
    return labels;
}

static json_t *values_of(const struct standing *first, const struct standing *end) {
    json_t *values = json_array();
    for (; first < end; first++) {
        json_array_append(values, first->point->value);
    }
    return values;
}

static json_t *ranges_to_json(const struct contest *contest) {
    json_t *ranges = json_array();
    const struct standing *end = contest->standings + contest->count;
    for (const struct standing *first = contest->standings, *next; first < end; first = next) {
        next = first;
        while (next < end && next->contending == first->contending &&
               has_several(next->timed) == has_several(first->timed)) {
            next++;
        }
        json_t *contenders = labels_of(first, first->contending);
        bool won = has_several(first->timed) && !has_several(first->contending);
        json_array_append_new(ranges,
                              json_pack("{sosO?so}", "values", values_of(first, next), "winner",
                                        won ? json_array_get(contenders, 0) : NULL, "contenders",
                                        contenders));
    }
    return ranges;
}

/* As many standings in a row as have a contender in common. */
struct reign {
    const struct standing *first, *end;
    uint64_t leaders;
};

static struct reign reign_from(const struct standing *first, const struct standing *end) {
    struct reign reign = {first, first, UINT64_MAX};
    for (; reign.end < end && (reign.leaders & reign.end->contending); reign.end++) {
        reign.leaders &= reign.end->contending;
    }
    return reign;
}

/* The machine drifts from duel to duel, so near a crossover wins and ties can alternate. The end of
 * a bracket moves out past any tie that is within a factor of two. */
static const struct standing *past_nearby_ties(const struct standing *end, ptrdiff_t step,
                                               const struct standing *last, uint64_t rivals) {
    bool tied = false;
    for (const struct standing *at = end; at != last;) {
        at += step;
        double ratio = at->point->position / end->point->position;
        if (at->contending & rivals) {
            tied |= ratio >= 0.5 && ratio <= 2;
        } else if (tied) {
            end = at;
            tied = false;
        }
    }
    return end;
}

/* A tie is no change of the lead: each side needs a point at which the other is out. */
static void add_crossovers(json_t *crossovers, const struct contest *contest) {
    const struct standing *end = contest->standings + contest->count;
    struct reign old = reign_from(contest->standings, end);
    while (old.end < end) {
        struct reign next = reign_from(old.end, end);
        const struct standing *high = next.first;
        const struct standing *low = high - 1;
        while (low > old.first && (low->contending & next.leaders)) {
            low--;
        }
        if (!(low->contending & next.leaders)) {
            low = past_nearby_ties(low, -1, old.first, next.leaders);
            high = past_nearby_ties(high, 1, next.end - 1, old.leaders);
            uint64_t absent = (old.leaders & ~high->timed) | (next.leaders & ~low->timed);
            json_array_append_new(crossovers,
                                  json_pack("{sososOsOsoso}", "from", labels_of(low, old.leaders),
                                            "to", labels_of(low, next.leaders), "low",
                                            low->point->value, "high", high->point->value,
                                            "unresolved", values_of(low + 1, high), "not_timed",
                                            labels_of(low, absent)));
        }
        old = next;
    }
}

/* Of all entries if `rival` is NO_ENTRY, and otherwise of that one and the baseline. */
static void find_crossovers(json_t *crossovers, const struct series *series,
                            struct contest *contest, size_t baseline, size_t rival) {
    contest->count = 0;
    for (const struct point *point = series->points; point < series->points + series->count;
         point++) {
        struct standing standing =
            rival == NO_ENTRY ? standing_of_all(point) : standing_of_pair(point, baseline, rival);
        if (has_several(standing.timed) && json_is_number(point->value)) {
            add_standing(contest, standing);
        }
    }
    add_crossovers(crossovers, contest);
}

json_t *sweep_to_json(const struct series *series) {
    struct contest contest = {must_allocate(series->count, sizeof *contest.standings)};
    for (size_t i = 0; i < series->count; i++) {
        add_standing(&contest, standing_of_all(&series->points[i]));
    }
    json_t *sweep = series_to_json(series);
    put(sweep, "ranges", ranges_to_json(&contest));

    json_t *crossovers = json_array();
    find_crossovers(crossovers, series, &contest, NO_ENTRY, NO_ENTRY);
    put(sweep, "crossovers", crossovers);

    const json_t *entries = entries_at(series->points);
    size_t baseline = 0;
    while (baseline < json_array_size(entries) && !is_baseline(series->points, baseline)) {
        baseline++;
    }
    json_t *with_baseline = json_array();
    for (size_t rival = 0; baseline < json_array_size(entries) && rival < json_array_size(entries);
         rival++) {
        find_crossovers(with_baseline, series, &contest, baseline, rival);
    }
    put(sweep, "baseline_crossovers", with_baseline);
    free(contest.standings);
    return sweep;
}
