#include "profile/sharing_figures.h"

#include "base/text.h"

#include <math.h>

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

void add_sharing(struct profile_result *profile, const struct profile_builder *builder) {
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
