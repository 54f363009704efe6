#include "profile/type_figures.h"

#include <math.h>

enum { MOST_USES = 16 };
/* A function counts as using the fields that it accesses at least this often, beside its favourite.
 */
#define LEAST_USE 0.05

struct field_sums {
    struct count_sums first; /* of the accesses that start in it */
    double reads, writes, fetched, used;
};

static void add_tally(struct field_sums *sums, const struct data_type *type,
                      const struct tally *tally) {
    size_t first = tally->key.first_field;
    size_t count = (tally->key.last_field + type->fields.count - first) % type->fields.count + 1;
    double bytes = 0;
    for (size_t i = 0; i < count; i++) {
        size_t index = (first + i) % type->fields.count;
        bytes += (double)(end_of_field(type, index) - type->fields.items[index].offset);
    }
    add_counts(&sums[first].first, tally);
    for (size_t i = 0; i < count; i++) {
        size_t index = (first + i) % type->fields.count;
        *(tally->key.is_store ? &sums[index].writes : &sums[index].reads) +=
            (double)tally->total[ACCESSES];
        sums[index].used += (double)tally->total[FIRST_USED] *
                            (count > 1 ? (double)type->fields.items[index].bytes / bytes : 1);
    }
}

static void add_fetch(struct field_sums *sums, const struct fetch_tally *fetch) {
    const struct data_type *type = fetch->type;
    for (size_t offset = fetch->offset, left = fetch->bytes; left > 0;) {
        size_t index = field_at(type, offset);
        const struct data_field *field = &type->fields.items[index];
        size_t end = size_min(offset + left, end_of_field(type, index));
        size_t from = size_max(offset, field->offset),
               to = size_min(end, field->offset + field->bytes);
        sums[index].fetched += to > from ? (double)((to - from) * fetch->total) : 0;
        left -= end - offset;
        offset = end % type->bytes;
    }
}

static struct profiled_field describe_field(const struct figuring *figuring,
                                            const struct data_field *field,
                                            const struct field_sums *sums) {
    struct profiled_field described = {arena_text(figuring->arena, field->name),
                                       arena_text(figuring->arena, field->type),
                                       field->numbers,
                                       field->offset,
                                       field->bytes,
                                       NAN,
                                       NAN,
                                       .fetched_bytes = NAN,
                                       .unused_bytes = NAN};
    if (!field->element) {
        described.accesses = for_each_frame(figuring, sums->reads + sums->writes);
        described.writes = for_each_frame(figuring, sums->writes);
        described.misses = traffic_of_counts(figuring, &sums->first).misses;
        described.fetched_bytes = for_each_frame(figuring, sums->fetched);
        described.unused_bytes = for_each_frame(figuring, fmax(sums->fetched - sums->used, 0));
    }
    return described;
}

static struct type_use describe_use(const struct figuring *figuring, const struct data_type *type,
                                    const struct subgroup *part) {
    struct type_use use = {part->traffic,
                           arena_text(figuring->arena, part->example->key.kind.place->function)};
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
            *LIST_APPEND(figuring->arena, use.fields) = (struct field_accesses){
                arena_text(figuring->arena, field->name), for_each_frame(figuring, sums[i].reads),
                for_each_frame(figuring, sums[i].writes)};
        }
    }
    free(sums);
    return use;
}

struct type_row describe_type(const struct figuring *figuring, const struct group *group) {
    const struct data_type *type = group->example.type;
    struct type_row row = {traffic_of_group(figuring, group),
                           arena_text(figuring->arena, type->name), type->bytes, type->most_items,
                           type->arrays_at_most_items};
    if (type->fields.count == 0) {
        return row;
    }
    struct field_sums *sums = must_allocate(type->fields.count, sizeof *sums);
    FOR_EACH(tally, group->tallies) {
        add_tally(sums, type, *tally);
    }
    FOR_EACH(fetch, figuring->simulator->tallies.fetches) {
        if ((*fetch)->type == type) {
            add_fetch(sums, *fetch);
        }
    }
    for (size_t i = 0; i < type->fields.count; i++) {
        *LIST_APPEND(figuring->arena, row.fields) =
            describe_field(figuring, &type->fields.items[i], &sums[i]);
    }
    free(sums);
    subgroup_list functions = split_group(figuring, group, BY_FUNCTION);
    for (size_t i = 0; i < size_min(functions.count, MOST_USES); i++) {
        *LIST_APPEND(figuring->arena, row.uses) = describe_use(figuring, type, &functions.items[i]);
    }
    return row;
}
