#include "profile/figures.h"

#include "base/os/files.h"
#include "profile/advice/trials.h"
#include "profile/call_figures.h"
#include "profile/frame_time.h"
#include "profile/frame_words.h"
#include "profile/sharing_figures.h"
#include "profile/type_figures.h"
#include "results/results.h"
#include "results/source_text.h"

#include <math.h>

/* NULL unless it is the user's file, and is still as it was built. Each file is read once. */
static const char *digest_of_source(const struct code_place *place, struct hash_map *known,
                                    struct arena *arena) {
    if (!place->path || place->is_library) {
        return NULL;
    }
    uint64_t key = digest_text(0, place->path);
    const char *digest = map_find(known, key);
    if (!digest) {
        struct source_text source = source_text_read(place->path);
        digest = map_put(known, key, (char *)arena_format(arena, "%s", source.digest.text));
        source_text_free(&source);
    }
    return file_status_time(place->path) <= place->built ? text_or(digest, NULL) : NULL;
}

static void add_code_row(code_row_list *rows, const struct profile_builder *builder,
                         const struct code_place *place, struct code_row row,
                         struct hash_map *digests) {
    row.name = arena_text(builder->arena, row.name);
    row.file = arena_text(builder->arena, place->file);
    row.line = place->line;
    row.source_digest = digests ? digest_of_source(place, digests, builder->arena) : NULL;
    *LIST_APPEND(builder->arena, *rows) = row;
}

/* Code that took time has a row even if no counted frame ran it. `samples` may be NULL. */
static code_row_list describe_code(const struct profile_builder *builder, enum group_kind kind,
                                   const struct time_samples *samples) {
    code_row_list rows = {0};
    struct arena scratch = {0};
    struct hash_map digests = {0}, *wanted_digests = kind == BY_LINE ? &digests : NULL;
    struct sampled_code times =
        samples ? gather_samples(samples, kind, &scratch) : (struct sampled_code){0};
    FOR_EACH(group, builder->attribution->tallies.groups[kind]) {
        const struct code_place *place = (*group)->example.place;
        const char *name = kind == BY_ZONE     ? (*group)->example.zone
                           : kind == BY_SYMBOL ? place->symbol
                                               : place->function;
        struct code_row row = {traffic_of_group(builder, *group), name,
                               .time_share = samples ? 0 : NAN};
        struct sampled_place *sampled = map_find(&times.by_key, key_of_place(place, kind));
        if (row.traffic.accesses > 0 && sampled) {
            row.time_share = sampled->share;
            sampled->place = NULL;
        }
        if (row.traffic.accesses > 0) {
            add_code_row(&rows, builder, place, row, wanted_digests);
        }
    }
    FOR_EACH(each, times.places) {
        const struct sampled_place *sampled = *each;
        if (sampled->place) {
            struct code_row row = {traffic_of_counts(builder, &(struct count_sums){{0}}),
                                   sampled->place->function, .time_share = sampled->share};
            add_code_row(&rows, builder, sampled->place, row, wanted_digests);
        }
    }
    map_free(&times.by_key);
    map_free(&digests);
    arena_free(&scratch);
    LIST_SORT(rows, most_costly_first);
    rows.count = kind == BY_ZONE && rows.count == 1 && !rows.items->name ? 0 : rows.count;
    return rows;
}

static void add_allocations(struct profile_result *profile, const struct profile_builder *builder) {
    FOR_EACH(group, builder->attribution->tallies.groups[BY_ORIGIN]) {
        subgroup_list lines = split_group(builder, *group, BY_LINE);
        if (lines.count == 0) {
            continue;
        }
        const struct subgroup *costliest = split_group(builder, *group, BY_TYPE).items;
        const struct access_kind *typical = &costliest->example->key.kind;
        struct traffic traffic = traffic_of_group(builder, *group);
        const struct data_type *type =
            typical->type && typical->type->value ? typical->type->value : typical->type;
        *LIST_APPEND(builder->arena, profile->allocations) = (struct allocation_row){
            traffic,
            arena_text(builder->arena, typical->origin->name),
            typical->origin->kind,
            arena_text(builder->arena, type ? type->name : NULL),
            typical->origin->most_blocks,
            typical->origin->most_bytes,
            line_of_place(builder, typical->origin->place),
            line_of_place(builder, lines.items->example->key.kind.place),
            type ? round_figure(costliest->traffic.accesses / traffic.accesses) : NAN};
    }
    LIST_SORT(profile->allocations, most_costly_first);
}

static struct profile_result *describe_counts(const struct profile_builder *builder,
                                              const struct time_samples *samples) {
    const struct attribution *attribution = builder->attribution;
    struct arena *arena = builder->arena;
    struct profile_result *profile = arena_allocate(arena, 1, sizeof *profile);
    profile->threads = attribution->model.core_count;
    profile->cache_model = describe_geometry(&attribution->model.geometry, arena);
    profile->traffic = traffic_of_group(builder, *attribution->tallies.groups[BY_PROGRAM].items);
    for (size_t i = 0; i < profile->cache_model->levels.count; i++) {
        *LIST_APPEND(arena, profile->levels) = (struct level_total){
            profile->cache_model->levels.items[i].name, count_at(&profile->traffic.misses, i),
            count_at(&profile->traffic.scattered, i)};
    }
    profile->functions = describe_code(builder, BY_FUNCTION, samples);
    profile->symbols = describe_code(builder, BY_SYMBOL, NULL);
    profile->lines = describe_code(builder, BY_LINE, samples);
    profile->zones = describe_code(builder, BY_ZONE, NULL);
    profile->calls = describe_calls(builder);
    add_allocations(profile, builder);
    add_types(profile, builder);
    add_sharing(profile, builder);
    return profile;
}

static struct profile_result *describe_worst_frame(struct attribution *attribution,
                                                   struct profile_builder builder) {
    keep_only_worst_frame(&attribution->tallies);
    builder.frames = 1;
    struct profile_result *worst = describe_counts(&builder, NULL);
    worst->frames = 1;
    worst->first_frame = attribution->tallies.worst.frame;
    worst->exit_status = NO_EXIT_STATUS;
    worst->unfinished = "this is the profile of one frame";
    worst->time =
        (struct measured_time){NAN, NAN, 0, 0, NAN, NAN, NAN, NAN, "the frame was traced"};
    worst->untraced =
        (struct untraced_code){.time_share = NAN, .unmeasured = worst->time.unmeasured};
    return worst;
}

struct profile_result *describe_profile(struct attribution *attribution,
                                        const struct frame_log *log,
                                        const struct time_samples *samples,
                                        const struct probe_result *probe, struct arena *arena) {
    if (attribution->tallies.groups[BY_PROGRAM].count == 0) {
        return NULL;
    }
    struct profile_builder builder = {attribution, arena, attribution->tallies.counted_frames};
    struct traffic all = traffic_of_group(&builder, *attribution->tallies.groups[BY_PROGRAM].items);
    if (!(all.accesses > 0)) {
        return NULL;
    }
    builder.costs = make_cost_table(
        probe, describe_geometry(&attribution->model.geometry, arena),
        (struct memory_use){all.working_set_bytes, .pages = attribution->model.page_numbers.count});
    size_t sample_count = has_timed_frames(log) ? samples->totals[IN_UNTRACED_FRAME] : 0;
    struct profile_result *profile =
        describe_counts(&builder, sample_count >= LEAST_SAMPLES ? samples : NULL);
    profile->time.samples = sample_count;
    describe_frames(profile, log, &builder);
    describe_time(profile, samples, &builder.costs, log->has_chosen_frames);
    finish_bursts(&attribution->bursts, attribution->line_shift);
    add_findings(profile, &builder);
    if ((double)attribution->tallies.worst.misses >= least_heavy_misses(&profile->series)) {
        profile->worst_frame = describe_worst_frame(attribution, builder);
    }
    price_profile(profile, probe);
    return profile;
}
