#include "difference.h"

#include <inttypes.h>
#include <stdlib.h>

enum { TRUSTED, SUSPECT, SIDES };

struct comparison {
    const struct arena *arena;
    const struct cd_variant *variants[SIDES];
    size_t frame;
};

struct side {
    struct player_buffers buffers;
    struct player player;
    struct observer observer;
    const struct record *records;
    size_t count;
};

static int compare_records(const void *left, const void *right) {
    const struct record *a = left;
    const struct record *b = right;
    int by_kind = a->kind == b->kind ? 0 : strcmp(a->kind->name, b->kind->name);
    return by_kind ? by_kind : compare_u64(&a->key, &b->key);
}

static void play_side(struct watch *watch, const struct comparison *comparison, size_t which,
                      struct side *side) {
    const struct arena *arena = comparison->arena;
    player_open(&side->player,
                &(struct player_setup){arena, comparison->variants[which], watch,
                                       .buffers = &side->buffers, .heap_seed = arena->trial->seed});
    while (side->player.frame <= comparison->frame) {
        player_announce(&side->player, PLAYING, rig_hang_limit(arena->rig, arena->trial), false);
        player_prepare(&side->player, 1);
        player_play(&side->player, 1);
    }
    side->observer.keeps_records = true;
    player_observe(&side->player, &side->observer);
    side->records = side->observer.records.data;
    side->count = side->observer.records.used / sizeof(struct record);
    if (side->count > 0) {
        qsort(side->observer.records.data, side->count, sizeof(struct record), compare_records);
    }
}

static struct word name_item(const struct side *side, const struct record *record) {
    if (record->kind->name_key) {
        return record->kind->name_key(side->player.run, record->key);
    }
    struct word word;
    snprintf(word.text, sizeof word.text, "%" PRIu64, record->key);
    return word;
}

static const char *value_of(const struct side *side, size_t index) {
    return (const char *)side->observer.values.data + side->records[index].value_at;
}

static struct word format_field(const struct record_field *field, const char *value) {
    union {
        uint32_t u32;
        uint64_t u64;
        float real;
    } read = {0};
    memcpy(&read, value + field->offset,
           field->type == FIELD_U64 ? sizeof read.u64 : sizeof read.u32);
    struct word word;
    if (field->type == FIELD_FLOAT) {
        snprintf(word.text, sizeof word.text, "%.9g", (double)read.real);
    } else {
        snprintf(word.text, sizeof word.text, "%" PRIu64,
                 field->type == FIELD_U64 ? read.u64 : read.u32);
    }
    return word;
}

/* Ends the child with the description if the two records at `index` differ. */
static void compare_at(struct watch *watch, const struct side *sides, size_t index,
                       const char *trusted) {
    int order = index >= sides[SUSPECT].count ? -1 : 1;
    if (index < sides[TRUSTED].count && index < sides[SUSPECT].count) {
        order = compare_records(&sides[TRUSTED].records[index], &sides[SUSPECT].records[index]);
    }
    const struct side *owner = &sides[order > 0 ? SUSPECT : TRUSTED];
    const struct record *record = &owner->records[index];
    const struct record_kind *kind = record->kind;
    if (order < 0) {
        watch_abandon(watch, STATUS_OK, "%s %s is missing, but %s has it", kind->name,
                      name_item(owner, record).text, trusted);
    }
    if (order > 0) {
        bool repeated = index > 0 && compare_records(record - 1, record) == 0;
        watch_abandon(watch, STATUS_OK,
                      repeated ? "%s %s comes twice, but once in %s"
                               : "%s %s is there, but not in %s",
                      kind->name, name_item(owner, record).text, trusted);
    }
    if (memcmp(value_of(&sides[TRUSTED], index), value_of(&sides[SUSPECT], index), kind->size) ==
        0) {
        return;
    }
    for (const struct record_field *field = kind->fields; field < kind->fields + kind->field_count;
         field++) {
        struct word right = format_field(field, value_of(&sides[TRUSTED], index));
        struct word wrong = format_field(field, value_of(&sides[SUSPECT], index));
        if (!text_equal(right.text, wrong.text)) {
            watch_abandon(watch, STATUS_OK, "%s %s has %s = %s, but %s in %s", kind->name,
                          name_item(owner, record).text, field->name, wrong.text, right.text,
                          trusted);
        }
    }
    watch_abandon(watch, STATUS_OK, "%s %s is not as in %s", kind->name,
                  name_item(owner, record).text, trusted);
}

static void compare(struct watch *watch, void *context) {
    const struct comparison *comparison = context;
    struct side sides[SIDES] = {0};
    struct crew crew;
    arena_muster(comparison->arena, watch, &crew);
    play_side(watch, comparison, TRUSTED, &sides[TRUSTED]);
    play_side(watch, comparison, SUSPECT, &sides[SUSPECT]);
    for (size_t i = 0; i < size_max(sides[TRUSTED].count, sides[SUSPECT].count); i++) {
        compare_at(watch, sides, i, comparison->variants[TRUSTED]->name);
    }
    watch_abandon(watch, STATUS_OK,
                  "a second try agreed with %s, so its answers vary from run to run",
                  comparison->variants[TRUSTED]->name);
}

void describe_difference(const struct arena *arena, const struct cd_variant *trusted,
                         const struct cd_variant *suspect, size_t frame,
                         struct failure *description) {
    struct outcome outcome =
        watch_run(compare, &(struct comparison){arena, {trusted, suspect}, frame});
    if (outcome.status == STATUS_OK) {
        *description = outcome.reason;
    } else {
        describe_failure(description, "it differs from %s, and finding out where failed: %s",
                         trusted->name, outcome.reason.message);
    }
}
