#include "profile/traffic_figures.h"

#include "results/results.h"
#include "stats/miss_cost.h"

#include <math.h>

void add_counts(struct count_sums *sums, const struct tally *tally) {
    for (size_t i = 0; i < COUNT_KINDS; i++) {
        sums->of[i] += tally->total[i];
    }
}

/* The counts of a whole run stay exact. */
double for_each_frame(const struct figuring *figuring, double count) {
    size_t frames = figuring->simulator->tallies.counted_frames;
    return frames > 1 ? round_figure(count / (double)frames) : round(count);
}

struct traffic traffic_of_counts(const struct figuring *figuring, const struct count_sums *sums) {
    const struct geometry *geometry = &figuring->simulator->cores.geometry;
    struct traffic traffic = {for_each_frame(figuring, (double)sums->of[ACCESSES]),
                              .coherence_misses =
                                  for_each_frame(figuring, (double)sums->of[COHERENCE_MISSES]),
                              .line_use = NAN};
    for (size_t level = 0; level < geometry->level_count; level++) {
        double streamed = 0, scattered = 0;
        for (size_t outer = level; outer < geometry->level_count; outer++) {
            streamed += (double)sums->of[STREAMED_MISSES + outer];
            scattered += (double)sums->of[SCATTERED_MISSES + outer];
        }
        *LIST_APPEND(figuring->arena, traffic.misses) =
            for_each_frame(figuring, streamed + scattered);
        *LIST_APPEND(figuring->arena, traffic.scattered) = for_each_frame(figuring, scattered);
        if (level == 0 && streamed + scattered > 0) {
            double fetched = (streamed + scattered) * (double)geometry->levels[0].line_bytes;
            traffic.line_use = round_figure(fmin((double)sums->of[USED_OF_FETCHED] / fetched, 1));
        }
    }
    return traffic;
}

struct traffic traffic_of_group(const struct figuring *figuring, const struct group *group) {
    struct count_sums sums = {{0}};
    FOR_EACH(tally, group->tallies) {
        add_counts(&sums, *tally);
    }
    struct traffic traffic = traffic_of_counts(figuring, &sums);
    if (group->sampled_frames > 0) {
        traffic.working_set_bytes =
            (size_t)round(group->sampled_lines / (double)group->sampled_frames)
            << figuring->simulator->line_shift;
    }
    return traffic;
}

struct source_line line_of_place(const struct figuring *figuring, const struct code_place *place) {
    return place ? (struct source_line){arena_text(figuring->arena, place->function),
                                        arena_text(figuring->arena, place->file), place->line}
                 : (struct source_line){0};
}

subgroup_list split_group(const struct figuring *figuring, const struct group *group,
                          enum group_kind kind) {
    struct hash_map parts = {0};
    LIST_OF(struct subgroup *) found = {0};
    FOR_EACH(tally, group->tallies) {
        uint64_t key = (uintptr_t)(*tally)->lines->groups[kind];
        struct subgroup *part = map_find(&parts, key);
        if ((*tally)->total[ACCESSES] == 0) {
            continue;
        }
        if (!part) {
            part = map_put(&parts, key, arena_allocate(figuring->arena, 1, sizeof *part));
            part->example = *tally;
            *LIST_APPEND(figuring->arena, found) = part;
        }
        *LIST_APPEND(figuring->arena, part->tallies) = *tally;
    }
    map_free(&parts);
    subgroup_list sorted = {0};
    FOR_EACH(part, found) {
        struct count_sums sums = {{0}};
        FOR_EACH(tally, (*part)->tallies) {
            add_counts(&sums, *tally);
        }
        (*part)->traffic = traffic_of_counts(figuring, &sums);
        *LIST_APPEND(figuring->arena, sorted) = **part;
    }
    LIST_SORT(sorted, most_costly_first);
    return sorted;
}
