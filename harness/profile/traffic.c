#include "profile/traffic.h"

#include "results/results.h"

#include <math.h>

void add_counts(struct count_sums *sums, const uint64_t counts[COUNT_KINDS]) {
    for (size_t i = 0; i < COUNT_KINDS; i++) {
        sums->of[i] += counts[i];
    }
}

double for_each_frame(const struct profile_builder *builder, double count) {
    return builder->frames > 1 ? round_figure(count / (double)builder->frames) : round(count);
}

struct traffic traffic_of_counts(const struct profile_builder *builder,
                                 const struct count_sums *sums) {
    const struct geometry *geometry = &builder->attribution->model.geometry;
    struct traffic traffic = {
        for_each_frame(builder, (double)sums->of[ACCESSES]),
        .coherence_misses = for_each_frame(builder, (double)sums->of[COHERENCE_MISSES]),
        .tlb_misses = for_each_frame(builder, (double)sums->of[TLB_MISSES]), .line_use = NAN};
    for (size_t level = 0; level < geometry->level_count; level++) {
        double by_pattern[PATTERN_COUNT] = {0}, misses = 0;
        for (size_t i = level * PATTERN_COUNT; i < geometry->level_count * PATTERN_COUNT; i++) {
            by_pattern[i % PATTERN_COUNT] += (double)sums->of[MISSES + i];
            misses += (double)sums->of[MISSES + i];
        }
        *LIST_APPEND(builder->arena, traffic.misses) = for_each_frame(builder, misses);
        *LIST_APPEND(builder->arena, traffic.scattered) =
            for_each_frame(builder, misses - by_pattern[STREAMED]);
        *LIST_APPEND(builder->arena, traffic.prefetched) =
            for_each_frame(builder, by_pattern[PREFETCHED]);
        *LIST_APPEND(builder->arena, traffic.chained) =
            for_each_frame(builder, by_pattern[CHAINED]);
        if (level == 0 && misses > 0) {
            double fetched = misses * (double)geometry->levels[0].line_bytes;
            traffic.line_use = round_figure(fmin((double)sums->of[USED_OF_FETCHED] / fetched, 1));
        }
    }
    price_traffic(&traffic, &builder->costs);
    return traffic;
}

struct traffic traffic_of_group(const struct profile_builder *builder, const struct group *group) {
    struct count_sums sums = {{0}};
    FOR_EACH(tally, group->tallies) {
        add_counts(&sums, (*tally)->total);
    }
    struct traffic traffic = traffic_of_counts(builder, &sums);
    double frames = builder->attribution->tallies.sampled_frames;
    if (frames > 0) {
        traffic.working_set_bytes = (size_t)round(group->sampled_lines / frames)
                                    << builder->attribution->line_shift;
    }
    return traffic;
}

struct source_line line_of_place(const struct profile_builder *builder,
                                 const struct code_place *place) {
    return place ? (struct source_line){arena_text(builder->arena, place->function),
                                        arena_text(builder->arena, place->file), place->line}
                 : (struct source_line){0};
}

subgroup_list split_group(const struct profile_builder *builder, const struct group *group,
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
            part = map_put(&parts, key, arena_allocate(builder->arena, 1, sizeof *part));
            part->example = *tally;
            *LIST_APPEND(builder->arena, found) = part;
        }
        *LIST_APPEND(builder->arena, part->tallies) = *tally;
    }
    map_free(&parts);
    subgroup_list sorted = {0};
    FOR_EACH(part, found) {
        struct count_sums sums = {{0}};
        FOR_EACH(tally, (*part)->tallies) {
            add_counts(&sums, (*tally)->total);
        }
        (*part)->traffic = traffic_of_counts(builder, &sums);
        *LIST_APPEND(builder->arena, sorted) = **part;
    }
    LIST_SORT(sorted, most_costly_first);
    return sorted;
}
