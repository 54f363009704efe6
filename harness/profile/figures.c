#include "profile/figures.h"

#include "base/os/files.h"
#include "cache/costs.h"
#include "results/results.h"
#include "results/source_text.h"

#include <math.h>

/* --- From the counts of tallies to the figures that results hold. */

struct profile_builder {
    const struct attribution *attribution;
    struct arena *arena; /* of the results */
    struct cost_table costs;
};

/* Zero is valid. */
struct count_sums {
    uint64_t of[COUNT_KINDS];
};

/* The tallies of a group that belong to one group of another kind, such as a type's in one
 * function. */
struct subgroup {
    struct traffic traffic;
    const struct tally *example;
    LIST_OF(const struct tally *) tallies;
};

typedef LIST_OF(struct subgroup) subgroup_list;

static void add_counts(struct count_sums *sums, const struct tally *tally) {
    for (size_t i = 0; i < COUNT_KINDS; i++) {
        sums->of[i] += tally->total[i];
    }
}

/* The counts of a whole run stay exact. */
static double for_each_frame(const struct profile_builder *builder, double count) {
    size_t frames = builder->attribution->tallies.counted_frames;
    return frames > 1 ? round_figure(count / (double)frames) : round(count);
}

/* Without a working set. */
static struct traffic traffic_of_counts(const struct profile_builder *builder,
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

static struct traffic traffic_of_group(const struct profile_builder *builder,
                                       const struct group *group) {
    struct count_sums sums = {{0}};
    FOR_EACH(tally, group->tallies) {
        add_counts(&sums, *tally);
    }
    struct traffic traffic = traffic_of_counts(builder, &sums);
    if (group->sampled_frames > 0) {
        traffic.working_set_bytes =
            (size_t)round(group->sampled_lines / (double)group->sampled_frames)
            << builder->attribution->line_shift;
    }
    return traffic;
}

static struct source_line line_of_place(const struct profile_builder *builder,
                                        const struct code_place *place) {
    return place ? (struct source_line){arena_text(builder->arena, place->function),
                                        arena_text(builder->arena, place->file), place->line}
                 : (struct source_line){0};
}

/* The most costly first, and only those with accesses. */
static subgroup_list split_group(const struct profile_builder *builder, const struct group *group,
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
            add_counts(&sums, *tally);
        }
        (*part)->traffic = traffic_of_counts(builder, &sums);
        *LIST_APPEND(builder->arena, sorted) = **part;
    }
    LIST_SORT(sorted, most_costly_first);
    return sorted;
}

/* --- The cache lines that threads fight over, gathered by the data that is in them. */

enum { LEAST_MISSES = 32, MOST_ACCESSES = 12 };
/* Of the misses in the same data. A turn that ends between two accesses can give a few of the other
 * kind. */
#define LEAST_SHARE 0.05

/* The fights over one cache line, or over the lines of the same variables or allocation sites. */
struct contest {
    struct sharing_row rows[2]; /* as FALSE_MISSES and TRUE_MISSES */
};

struct contests {
    struct hash_map by_line, by_origins;
    LIST_OF(struct contest *) all;
};

static struct contest *contest_of(struct contests *contests, const struct fight_tally *fight,
                                  struct arena *arena) {
    uint64_t origins = scramble((uintptr_t)fight->loser.tally->lines->groups[BY_ORIGIN]) +
                       scramble((uintptr_t)fight->writer.tally->lines->groups[BY_ORIGIN]);
    struct contest *contest = map_find(&contests->by_line, fight->line);
    contest = contest ? contest : map_find(&contests->by_origins, origins);
    if (!contest) {
        contest = *LIST_APPEND(arena, contests->all) = arena_allocate(arena, 1, sizeof *contest);
        contest->rows[FALSE_MISSES].kind = SHARING_FALSE;
        contest->rows[TRUE_MISSES].kind = SHARING_TRUE;
    }
    map_put(&contests->by_line, fight->line, contest);
    return map_put(&contests->by_origins, origins, contest);
}

static void add_access(struct sharing_row *row, struct fighter fighter, double misses,
                       const struct profile_builder *builder) {
    const struct tally_key *key = &fighter.tally->key;
    const struct data_type *type = key->kind.type;
    const char *field =
        type && type->fields.count > 0 ? type->fields.items[key->first_field].name : NULL;
    struct shared_access *same = NULL;
    FOR_EACH(access, row->accesses) {
        bool is_same =
            access->thread == fighter.thread && access->place.line == key->kind.place->line &&
            text_equal(access->place.file, key->kind.place->file) &&
            text_equal(access->data, key->kind.origin->name) && !text_differs(access->field, field);
        same = is_same ? access : same;
    }
    if (!same) {
        struct arena *arena = builder->arena;
        same = LIST_APPEND(arena, row->accesses);
        *same = (struct shared_access){fighter.thread,
                                       arena_text(arena, key->kind.origin->name),
                                       arena_text(arena, type ? type->name : NULL),
                                       arena_text(arena, field),
                                       fighter.offset,
                                       line_of_place(builder, key->kind.place)};
    }
    same->writes |= key->is_store;
    same->misses += misses;
}

static int most_misses_first(const void *left, const void *right) {
    const struct shared_access *a = left, *b = right;
    return (a->misses < b->misses) - (a->misses > b->misses);
}

static int by_thread(const void *left, const void *right) {
    const struct shared_access *a = left, *b = right;
    return a->thread != b->thread ? (a->thread > b->thread) - (a->thread < b->thread)
                                  : most_misses_first(left, right);
}

static int largest_first(const void *left, const void *right) {
    const struct sharing_row *a = left, *b = right;
    return (a->misses < b->misses) - (a->misses > b->misses);
}

static struct sharing_row finish_row(struct sharing_row row,
                                     const struct profile_builder *builder) {
    row.misses = for_each_frame(builder, row.misses);
    row.cache_lines = fmax(round(for_each_frame(builder, row.cache_lines)), 1);
    LIST_SORT(row.accesses, most_misses_first);
    row.accesses.count = size_min(row.accesses.count, MOST_ACCESSES);
    LIST_SORT(row.accesses, by_thread);
    FOR_EACH(access, row.accesses) {
        access->misses = for_each_frame(builder, access->misses);
    }
    return row;
}

static void add_sharing(struct profile_result *profile, const struct profile_builder *builder) {
    struct contests contests = {0};
    FOR_EACH(fight, builder->attribution->tallies.fights) {
        struct contest *contest = contest_of(&contests, *fight, builder->arena);
        for (size_t kind = FALSE_MISSES; kind <= TRUE_MISSES; kind++) {
            double misses = (double)(*fight)->total[kind];
            if (misses > 0) {
                contest->rows[kind].misses += misses;
                contest->rows[kind].cache_lines += (double)(*fight)->total[FALSE_LINES + kind];
                add_access(&contest->rows[kind], (*fight)->loser, misses, builder);
                add_access(&contest->rows[kind], (*fight)->writer, misses, builder);
            }
        }
    }
    map_free(&contests.by_line);
    map_free(&contests.by_origins);
    FOR_EACH(found, contests.all) {
        const struct contest *contest = *found;
        double all = contest->rows[FALSE_MISSES].misses + contest->rows[TRUE_MISSES].misses;
        for (size_t kind = FALSE_MISSES; kind <= TRUE_MISSES; kind++) {
            if (contest->rows[kind].misses >= fmax(LEAST_MISSES, LEAST_SHARE * all)) {
                *LIST_APPEND(builder->arena, profile->sharing) =
                    finish_row(contest->rows[kind], builder);
            }
        }
    }
    LIST_SORT(profile->sharing, largest_first);
}

/* --- The figures of a type, its fields and the functions that use it. */

enum { MOST_USES = 16 };
/* A function counts as using the fields that it accesses at least this often, beside its favourite.
 */
#define LEAST_USE 0.05

struct field_sums {
    struct count_sums first; /* of the accesses that start in it */
    double reads, writes;
};

/* A subclass starts with the fields of its base class. */
static bool is_field_of(const struct data_type *type, const struct data_type *subclass,
                        size_t index) {
    return index < size_min(type->fields.count, subclass->fields.count) &&
           type->fields.items[index].offset == subclass->fields.items[index].offset;
}

static void add_tally(struct field_sums *sums, const struct data_type *type,
                      const struct tally *tally) {
    const struct data_type *own = tally->key.kind.type;
    size_t first = tally->key.first_field;
    size_t count = (tally->key.last_field + own->fields.count - first) % own->fields.count + 1;
    if (is_field_of(type, own, first)) {
        add_counts(&sums[first].first, tally);
    }
    for (size_t i = 0; i < count; i++) {
        size_t index = (first + i) % own->fields.count;
        if (is_field_of(type, own, index)) {
            *(tally->key.is_store ? &sums[index].writes : &sums[index].reads) +=
                (double)tally->total[ACCESSES];
        }
    }
}

static struct profiled_field describe_field(const struct profile_builder *builder,
                                            const struct data_field *field,
                                            const struct field_sums *sums, const uint64_t *bytes) {
    struct profiled_field described = {arena_text(builder->arena, field->name),
                                       arena_text(builder->arena, field->type),
                                       field->numbers,
                                       field->offset,
                                       field->bytes,
                                       NAN,
                                       NAN,
                                       .fetched_bytes = NAN,
                                       .unused_bytes = NAN};
    FOR_EACH(part, field->parts) {
        *LIST_APPEND(builder->arena, described.parts) = arena_text(builder->arena, *part);
    }
    if (!field->element) {
        described.accesses = for_each_frame(builder, sums->reads + sums->writes);
        described.writes = for_each_frame(builder, sums->writes);
        described.misses = traffic_of_counts(builder, &sums->first).misses;
        described.fetched_bytes = for_each_frame(builder, (double)bytes[FETCHED_BYTES]);
        described.unused_bytes =
            for_each_frame(builder, (double)(bytes[FETCHED_BYTES] - bytes[USED_BYTES]));
    }
    return described;
}

static struct type_use describe_use(const struct profile_builder *builder,
                                    const struct data_type *type, const struct subgroup *part) {
    struct type_use use = {part->traffic,
                           arena_text(builder->arena, part->example->key.kind.place->function)};
    struct field_sums *sums = must_allocate(type->fields.count, sizeof *sums);
    FOR_EACH(tally, part->tallies) {
        add_tally(sums, type, *tally);
    }
    double most = 0;
    for (size_t i = 0; i < type->fields.count; i++) {
        most = fmax(most, sums[i].reads + sums[i].writes);
    }
    for (size_t i = 0; i < type->fields.count; i++) {
        const struct data_field *field = &type->fields.items[i];
        if (sums[i].reads + sums[i].writes > 0) {
            use.used_bytes += sums[i].reads + sums[i].writes >= LEAST_USE * most ? field->bytes : 0;
            *LIST_APPEND(builder->arena, use.fields) = (struct field_accesses){
                arena_text(builder->arena, field->name), for_each_frame(builder, sums[i].reads),
                for_each_frame(builder, sums[i].writes)};
        }
    }
    free(sums);
    return use;
}

/* Where its blocks do not say how many items it has, the labels do. */
static void add_items(struct type_row *row, const struct profile_builder *builder,
                      const struct group *group) {
    const struct data_type *type = group->example.type;
    size_t labelled = divide_up(type->most_labelled_bytes, type->bytes), blocks = 0;
    subgroup_list origins = split_group(builder, group, BY_ORIGIN);
    FOR_EACH(origin, origins) {
        blocks += size_max(origin->example->key.kind.origin->most_blocks, 1);
    }
    row->items += size_max(type->most_items, labelled);
    row->arrays +=
        labelled > type->most_items ? size_min(blocks, labelled) : type->arrays_at_most_items;
}

static void add_field_bytes(uint64_t *bytes, const struct profile_builder *builder,
                            const struct data_type *type, const struct data_type *subclass) {
    const struct field_tally *fields =
        map_find(&builder->attribution->tallies.field_map, (uintptr_t)subclass);
    for (size_t i = 0; fields && is_field_of(type, subclass, i / FIELD_COUNTS); i++) {
        bytes[i] += fields->total[i];
    }
}

/* The group is of that type, or of it and its subclasses. */
static struct type_row describe_type(const struct profile_builder *builder,
                                     const struct group *group, const struct data_type *type) {
    struct type_row row = {traffic_of_group(builder, group), arena_text(builder->arena, type->name),
                           type->bytes};
    uint64_t *bytes = must_allocate(type->fields.count + 1, FIELD_COUNTS * sizeof *bytes);
    subgroup_list classes = split_group(builder, group, BY_TYPE);
    FOR_EACH(class, classes) {
        add_items(&row, builder, class->example->lines->groups[BY_TYPE]);
        add_field_bytes(bytes, builder, type, class->example->key.kind.type);
    }
    struct field_sums *sums = must_allocate(type->fields.count + 1, sizeof *sums);
    for (size_t i = 0; type->fields.count > 0 && i < group->tallies.count; i++) {
        add_tally(sums, type, group->tallies.items[i]);
    }
    for (size_t i = 0; i < type->fields.count; i++) {
        *LIST_APPEND(builder->arena, row.fields) =
            describe_field(builder, &type->fields.items[i], &sums[i], &bytes[i * FIELD_COUNTS]);
    }
    free(sums);
    free(bytes);
    if (type->fields.count == 0) {
        return row;
    }
    subgroup_list functions = split_group(builder, group, BY_FUNCTION);
    for (size_t i = 0; i < size_min(functions.count, MOST_USES); i++) {
        *LIST_APPEND(builder->arena, row.uses) = describe_use(builder, type, &functions.items[i]);
    }
    return row;
}

/* --- Puts the figures of a profile together. */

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

static code_row_list describe_code(const struct profile_builder *builder, enum group_kind kind) {
    code_row_list rows = {0};
    struct hash_map digests = {0};
    FOR_EACH(group, builder->attribution->tallies.groups[kind]) {
        const struct code_place *place = (*group)->example.place;
        const char *name = kind == BY_ZONE     ? (*group)->example.zone
                           : kind == BY_SYMBOL ? place->symbol
                                               : place->function;
        struct code_row row = {traffic_of_group(builder, *group), arena_text(builder->arena, name),
                               arena_text(builder->arena, place->file), place->line};
        if (row.traffic.accesses > 0) {
            row.source_digest =
                kind == BY_LINE ? digest_of_source(place, &digests, builder->arena) : NULL;
            *LIST_APPEND(builder->arena, rows) = row;
        }
    }
    map_free(&digests);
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
        const struct access_kind *typical =
            &split_group(builder, *group, BY_TYPE).items->example->key.kind;
        const struct data_type *type =
            typical->type && typical->type->value ? typical->type->value : typical->type;
        *LIST_APPEND(builder->arena, profile->allocations) =
            (struct allocation_row){traffic_of_group(builder, *group),
                                    arena_text(builder->arena, typical->origin->name),
                                    typical->origin->kind,
                                    arena_text(builder->arena, type ? type->name : NULL),
                                    typical->origin->most_blocks,
                                    typical->origin->most_bytes,
                                    line_of_place(builder, typical->origin->place),
                                    line_of_place(builder, lines.items->example->key.kind.place)};
    }
    LIST_SORT(profile->allocations, most_costly_first);
}

/* Several classes of one family have a row together, and each subclass also has its own. */
static void add_family(struct profile_result *profile, const struct profile_builder *builder,
                       const struct group *family) {
    const struct data_type *base = family->example.type->family;
    subgroup_list classes = split_group(builder, family, BY_TYPE);
    if (classes.count > 1) {
        *LIST_APPEND(builder->arena, profile->types) = describe_type(builder, family, base);
    }
    FOR_EACH(class, classes) {
        const struct group *group = class->example->lines->groups[BY_TYPE];
        if (classes.count == 1 || group->example.type != base) {
            struct type_row row = describe_type(builder, group, group->example.type);
            row.base = classes.count > 1 ? arena_text(builder->arena, base->name) : NULL;
            *LIST_APPEND(builder->arena, profile->types) = row;
        }
    }
}

static void add_types(struct profile_result *profile, const struct profile_builder *builder) {
    double untyped = 0;
    FOR_EACH(group, builder->attribution->tallies.groups[BY_FAMILY]) {
        if ((*group)->example.type) {
            add_family(profile, builder, *group);
        } else {
            struct traffic traffic = traffic_of_group(builder, *group);
            untyped = count_at(&traffic.misses, 0);
        }
    }
    profile->untyped_share = round_figure(untyped / count_at(&profile->traffic.misses, 0));
    LIST_SORT(profile->types, most_costly_first);
}

struct profile_result *describe_profile(const struct attribution *attribution,
                                        const struct probe_result *probe, struct arena *arena) {
    if (attribution->tallies.groups[BY_PROGRAM].count == 0) {
        return NULL;
    }
    const struct group *program = *attribution->tallies.groups[BY_PROGRAM].items;
    struct profile_result *profile = arena_allocate(arena, 1, sizeof *profile);
    profile->threads = attribution->model.core_count;
    profile->cache_model = describe_geometry(&attribution->model.geometry, arena);
    struct profile_builder builder = {attribution, arena};
    profile->traffic = traffic_of_group(&builder, program);
    builder.costs = make_cost_table(probe, profile->cache_model,
                                    (struct memory_use){profile->traffic.working_set_bytes});
    for (size_t i = 0; i < profile->cache_model->levels.count; i++) {
        *LIST_APPEND(arena, profile->levels) = (struct level_total){
            profile->cache_model->levels.items[i].name, count_at(&profile->traffic.misses, i),
            count_at(&profile->traffic.scattered, i)};
    }
    profile->functions = describe_code(&builder, BY_FUNCTION);
    profile->symbols = describe_code(&builder, BY_SYMBOL);
    profile->lines = describe_code(&builder, BY_LINE);
    profile->zones = describe_code(&builder, BY_ZONE);
    add_allocations(profile, &builder);
    add_types(profile, &builder);
    add_sharing(profile, &builder);
    price_profile(profile, probe);
    return profile->traffic.accesses > 0 ? profile : NULL;
}
