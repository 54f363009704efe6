#include "profile/tallies.h"

#include "base/storage.h"

/* Sketches are slow, so after the first frames, working sets are of some frames only. A prime does
 * not fall in step with work that is done every second or fourth frame. */
enum { FRAMES_ALL_SAMPLED = 32, FRAMES_FOR_EACH_SAMPLE = 7 };

/* Quicker than a digest, and as good for a few pointers. */
static uint64_t key_of(const void *a, const void *b, const void *c, const void *d, uint64_t e) {
    return (uintptr_t)a * UINT64_C(0xbf58476d1ce4e5b9) +
           (uintptr_t)b * UINT64_C(0x94d049bb133111eb) +
           (uintptr_t)c * UINT64_C(0xd6e8feb86659fd93) +
           (uintptr_t)d * UINT64_C(0xa0761d6478bd642f) + e * UINT64_C(0xe7037ed1a0b428db);
}

/* False if it was open. */
static bool open_count(struct tallies *tallies, uint32_t *frame, struct open_count count) {
    if (*frame == (uint32_t)tallies->frame + 1) {
        return false;
    }
    if (*frame == 0) {
        *LIST_APPEND(tallies->arena, tallies->all_counts) = count;
    }
    *frame = (uint32_t)tallies->frame + 1;
    *LIST_APPEND(tallies->arena, tallies->open_counts) = count;
    return true;
}

uint64_t key_of_place(const struct code_place *place, enum group_kind kind) {
    uint64_t file = digest_text(0, text_or(place->path, place->file));
    return kind == BY_FUNCTION ? digest_text(file, place->function)
           : kind == BY_LINE   ? digest_word(file, place->line)
                               : digest_text(0, place->symbol);
}

static struct group *group_for(struct tallies *tallies, enum group_kind kind,
                               const struct access_kind *access) {
    uint64_t origin = digest_text(scramble(access->origin->kind), access->origin->name);
    const uint64_t keys[GROUP_KINDS] = {
        [BY_ZONE] = (uintptr_t)access->zone,
        [BY_ORIGIN] = digest_word(origin, (uintptr_t)access->origin->type),
        [BY_TYPE] = (uintptr_t)access->type,
        [BY_FAMILY] = access->type ? (uintptr_t)access->type->family : 0};
    uint64_t key =
        digest_pair(kind <= BY_LINE ? key_of_place(access->place, kind) : keys[kind], kind);
    struct group *group = map_find(&tallies->group_map, key);
    if (!group) {
        group = map_put(&tallies->group_map, key, arena_allocate(tallies->arena, 1, sizeof *group));
        group->example = *access;
        *LIST_APPEND(tallies->arena, tallies->groups[kind]) = group;
    }
    return group;
}

static struct tally *make_tally(struct tallies *tallies, const struct tally_key *wanted) {
    const struct access_kind *kind = &wanted->kind;
    uint64_t key = key_of(kind->place, kind->zone, kind->origin, kind->type, 0);
    struct touched_lines *lines = map_find(&tallies->line_map, key);
    if (!lines) {
        lines = map_put(&tallies->line_map, key, slab_allocate(&tallies->slabs, sizeof *lines));
        for (enum group_kind i = 0; i < GROUP_KINDS; i++) {
            lines->groups[i] = group_for(tallies, i, kind);
        }
    }
    struct tally *tally = slab_allocate(&tallies->slabs, sizeof *tally);
    *tally = (struct tally){
        .has_fields = kind->type && kind->type->fields.count > 0, .lines = lines, .key = *wanted};
    for (size_t i = 0; i < GROUP_KINDS; i++) {
        *LIST_APPEND(tallies->arena, lines->groups[i]->tallies) = tally;
    }
    return tally;
}

struct tally *tally_for(struct tallies *tallies, const struct tally_key *key) {
    const struct access_kind *kind = &key->kind;
    uint64_t digest =
        key_of(kind->place, kind->zone, kind->origin, kind->type,
               (uint64_t)key->first_field << 32 | key->last_field << 1 | key->is_store) +
        scramble((uintptr_t)key->chain);
    struct tally *tally = map_find(&tallies->tally_map, digest);
    return tally ? tally : map_put(&tallies->tally_map, digest, make_tally(tallies, key));
}

uint64_t *open_fields(struct tallies *tallies, const struct data_type *type) {
    struct field_tally *tally = map_find(&tallies->field_map, (uintptr_t)type);
    if (!tally) {
        tally = map_put(&tallies->field_map, (uintptr_t)type,
                        arena_allocate(tallies->arena, 1, sizeof *tally));
        tally->now =
            arena_allocate(tallies->arena, type->fields.count * FIELD_COUNTS, sizeof *tally->now);
        tally->total =
            arena_allocate(tallies->arena, type->fields.count * FIELD_COUNTS, sizeof *tally->now);
    }
    open_count(tallies, &tally->frame,
               (struct open_count){tally->now, tally->total, type->fields.count * FIELD_COUNTS});
    return tally->now;
}

void open_tally(struct tallies *tallies, struct tally *tally) {
    if (open_count(tallies, &tally->frame,
                   (struct open_count){tally->now, tally->total, COUNT_KINDS})) {
        *LIST_APPEND(tallies->arena, tallies->open_tallies) = tally;
        tally->last_node = UINT32_MAX;
    }
}

void find_call_tally(struct tallies *tallies, struct tally *tally, uint32_t node) {
    uint64_t key = key_of(tally->key.chain, NULL, NULL, NULL, node);
    struct call_tally *call = map_find(&tallies->call_map, key);
    if (!call) {
        call = map_put(&tallies->call_map, key, slab_allocate(&tallies->slabs, sizeof *call));
        call->node = node;
        call->chain = tally->key.chain;
        *LIST_APPEND(tallies->arena, tallies->calls) = call;
    }
    open_count(tallies, &call->frame, (struct open_count){call->now, call->total, COUNT_KINDS});
    tally->last_node = node;
    tally->last_call = call;
}

/* How many frames this one stands for. */
static size_t sampling_weight(const struct tallies *tallies) {
    size_t frame = tallies->counted_frames;
    return frame < FRAMES_ALL_SAMPLED            ? 1
           : frame % FRAMES_FOR_EACH_SAMPLE == 0 ? FRAMES_FOR_EACH_SAMPLE
                                                 : 0;
}

void open_lines(struct tallies *tallies, struct touched_lines *lines) {
    lines->frame = tallies->frame + 1;
    lines->sketch = NULL;
    if (sampling_weight(tallies) > 0) {
        lines->room =
            lines->room ? lines->room : slab_allocate(&tallies->slabs, sizeof *lines->room);
        lines->sketch = memset(lines->room, 0, sizeof *lines->room);
        *LIST_APPEND(tallies->arena, tallies->open_lines) = lines;
    }
}

struct fight_tally *fight_tally_for(struct tallies *tallies, struct fighter loser,
                                    struct fighter writer) {
    uint64_t key =
        key_of(loser.tally, writer.tally, NULL, NULL, loser.thread << 16 | writer.thread);
    struct fight_tally *tally = map_find(&tallies->fight_map, key);
    if (!tally) {
        tally = map_put(&tallies->fight_map, key, arena_allocate(tallies->arena, 1, sizeof *tally));
        *tally = (struct fight_tally){loser, writer};
        *LIST_APPEND(tallies->arena, tallies->fights) = tally;
    }
    open_count(tallies, &tally->frame, (struct open_count){tally->now, tally->total, FIGHT_COUNTS});
    return tally;
}

static void sample_working_sets(struct tallies *tallies) {
    double weight = (double)sampling_weight(tallies);
    tallies->sampled_frames += weight;
    FOR_EACH(lines, tallies->open_lines) {
        for (size_t i = 0; i < GROUP_KINDS; i++) {
            struct group *group = (*lines)->groups[i];
            group->sketch = group->sketch ? group->sketch : must_allocate(1, sizeof *group->sketch);
            sketch_merge(group->sketch, (*lines)->sketch);
        }
    }
    FOR_EACH(lines, tallies->open_lines) {
        for (size_t i = 0; i < GROUP_KINDS; i++) {
            struct group *group = (*lines)->groups[i];
            if (group->sketch) {
                group->sampled_lines += weight * sketch_estimate(group->sketch);
                free(group->sketch);
                group->sketch = NULL;
            }
        }
    }
}

static void remember_as_worst(struct tallies *tallies, uint64_t misses) {
    struct worst_frame *worst = &tallies->worst;
    worst->frame = tallies->frame;
    worst->misses = misses;
    worst->counts.count = worst->values.count = 0;
    FOR_EACH(open, tallies->open_counts) {
        *LIST_APPEND(tallies->arena, worst->counts) = *open;
        for (size_t i = 0; i < open->count; i++) {
            *LIST_APPEND(tallies->arena, worst->values) = open->now[i];
        }
    }
}

void keep_only_worst_frame(struct tallies *tallies) {
    FOR_EACH(count, tallies->all_counts) {
        memset(count->total, 0, count->count * sizeof *count->total);
    }
    const uint64_t *values = tallies->worst.values.items;
    FOR_EACH(count, tallies->worst.counts) {
        memcpy(count->total, values, count->count * sizeof *values);
        values += count->count;
    }
    tallies->sampled_frames = 0;
}

void tallies_end_frame(struct tallies *tallies, bool is_counted, uint64_t sums[COUNT_KINDS]) {
    memset(sums, 0, COUNT_KINDS * sizeof *sums);
    FOR_EACH(tally, tallies->open_tallies) {
        for (size_t i = 0; i < COUNT_KINDS; i++) {
            sums[i] += (*tally)->now[i];
        }
    }
    if (is_counted && tallies->frame > 0 && first_level_misses(sums) > tallies->worst.misses) {
        remember_as_worst(tallies, first_level_misses(sums));
    }
    FOR_EACH(open, tallies->open_counts) {
        for (size_t i = 0; i < open->count; i++) {
            open->total[i] += is_counted ? open->now[i] : 0;
            open->now[i] = 0;
        }
    }
    if (is_counted) {
        sample_working_sets(tallies);
    }
    tallies->open_counts.count = tallies->open_tallies.count = tallies->open_lines.count = 0;
    tallies->counted_frames += is_counted;
    tallies->frame++;
}

void tallies_free(struct tallies *tallies) {
    map_free(&tallies->tally_map);
    map_free(&tallies->line_map);
    map_free(&tallies->group_map);
    map_free(&tallies->field_map);
    map_free(&tallies->fight_map);
    map_free(&tallies->call_map);
    slabs_free(&tallies->slabs);
}
