#include "profile/type_figures.h"

#include "results/results.h"

#include <math.h>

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
        add_counts(&sums[first].first, tally->total);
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

void add_types(struct profile_result *profile, const struct profile_builder *builder) {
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
