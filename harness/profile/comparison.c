#include "profile/comparison.h"

#include "base/digest.h"
#include "base/hash_map.h"
#include "profile/frame_words.h"
#include "profile/subjects.h"
#include "profile/words.h"
#include "results/merge.h"

#include <math.h>

#define LEAST_LISTED_CHANGE 0.01
/* Of all the misses at that level. A smaller change in a part is of no account. */
#define LEAST_PART 0.005
#define FEW_MISSES 4.0
/* The misses from sharing differ from run to run, so only a large change counts. */
#define LEAST_SHARING_FACTOR 4.0
#define LEAST_SHARING_MISSES 32.0
/* Of a kind of miss against all misses. A smaller one only follows their change. */
#define LEAST_SHIFT 1.25

struct comparing {
    struct profile_comparison found;
    struct gates gates;
    struct arena *arena;
};

/* --- One part. */

/* Such misses are costly, and may be too few to show among the others. */
static struct change compare_sharing(const struct traffic *old, const struct traffic *fresh,
                                     double gate) {
    struct change change = {fmax(old->coherence_misses, 0), fmax(fresh->coherence_misses, 0)};
    change.is_notable =
        fmax(change.old, change.fresh) >=
        fmax(LEAST_SHARING_MISSES, LEAST_SHARING_FACTOR * fmin(change.old, change.fresh));
    change.fails = change.is_notable && isfinite(gate) && change.fresh > change.old * gate;
    return change;
}

static struct change compare_misses(double old, double fresh, double least, double gate) {
    bool matters = fabs(fresh - old) > fmax(FEW_MISSES, least);
    bool fails = matters && isfinite(gate) && fresh > old * gate;
    return (struct change){
        old, fresh, fails || (matters && fabs(fresh - old) > LEAST_LISTED_CHANGE * old), fails};
}

/* Prefetching and huge pages leave the number of misses as it is, and make them cheaper. */
static struct change compare_kind(const struct profile_comparison *found, const struct traffic *old,
                                  const struct traffic *fresh, enum miss_kind kind, double gate) {
    struct change change =
        compare_misses(misses_of_kind(old, kind), misses_of_kind(fresh, kind),
                       LEAST_LISTED_CHANGE * count_at(&found->old->traffic.misses, 0), gate);
    double shift =
        change.fresh / change.old * count_at(&old->misses, 0) / count_at(&fresh->misses, 0);
    change.is_notable &=
        !isnan(change.old + change.fresh) && (shift > LEAST_SHIFT || shift < 1 / LEAST_SHIFT);
    change.fails &= change.is_notable && shift > 1;
    return change;
}

/* The traffic is NULL where a profile lacks the part. Returns the part if it is kept. */
static struct compared_part *compare_part(struct comparing *comparing, enum part_kind kind,
                                          const struct traffic *old, const struct traffic *fresh) {
    static const struct traffic none;
    struct profile_comparison *found = &comparing->found;
    struct compared_part part = {kind, .is_gone = !fresh, .is_new = !old};
    double gate = kind <= PART_ZONE && old && fresh ? comparing->gates.miss_ratio : INFINITY;
    old = old ? old : &none;
    fresh = fresh ? fresh : &none;
    bool is_lost_zone = kind == PART_ZONE && part.is_gone;
    bool is_kept = kind == PART_PROGRAM || is_lost_zone;
    bool fails = is_lost_zone && comparing->gates.vanished;
    for (enum miss_kind i = UNFORESEEN_MISSES; i < MISS_KIND_COUNT; i++) {
        part.of_kind[i] = i == SHARING_MISSES ? compare_sharing(old, fresh, gate)
                                              : compare_kind(found, old, fresh, i, gate);
        is_kept |= part.of_kind[i].is_notable;
        fails |= part.of_kind[i].fails;
    }
    for (size_t i = 0; i < found->old->levels.count; i++) {
        double least =
            kind == PART_PROGRAM ? 0 : LEAST_PART * count_at(&found->old->traffic.misses, i);
        struct change change =
            compare_misses(count_at(&old->misses, i), count_at(&fresh->misses, i), least, gate);
        *LIST_APPEND(comparing->arena, part.misses) = change;
        is_kept |= change.is_notable;
        fails |= change.fails;
    }
    found->totals.regressions += fails;
    if (!is_kept) {
        return NULL;
    }
    *LIST_APPEND(comparing->arena, found->parts) = part;
    return &found->parts.items[found->parts.count - 1];
}

/* --- The rows of one kind. */

struct named_row {
    const struct traffic *traffic;
    const char *name, *file, *base;
    struct named_row *counterpart;
};

typedef LIST_OF(struct named_row) named_row_list;

static named_row_list rows_of(const struct profile_result *profile, enum part_kind kind,
                              struct arena *arena) {
    named_row_list rows = {0};
    if (kind == PART_TYPE) {
        FOR_EACH(type, profile->types) {
            *LIST_APPEND(arena, rows) =
                (struct named_row){&type->traffic, type->name, .base = type->base};
        }
        return rows;
    }
    FOR_EACH(row, kind == PART_ZONE ? profile->zones : profile->functions) {
        *LIST_APPEND(arena, rows) = (struct named_row){&row->traffic, row->name, row->file};
    }
    return rows;
}

/* Static functions may share a name. But a function may also move to another file, and a file's
 * name depends on the folder in which the program ran. */
enum likeness { SAME_FILE, SAME_FILE_NAME, SAME_NAME, LIKENESSES };

static uint64_t key_of(const struct named_row *row, enum likeness likeness) {
    const char *file = likeness == SAME_NAME ? "" : text_or(row->file, "");
    return digest_text(digest_text(0, text_or(row->name, "")),
                       likeness == SAME_FILE ? file : path_basename(file));
}

static void pair_rows(named_row_list old, named_row_list fresh, enum likeness likeness) {
    struct hash_map unpaired = {0};
    for (size_t i = fresh.count; i-- > 0;) {
        if (!fresh.items[i].counterpart) {
            map_put(&unpaired, key_of(&fresh.items[i], likeness), &fresh.items[i]);
        }
    }
    FOR_EACH(row, old) {
        struct named_row *other = map_find(&unpaired, key_of(row, likeness));
        if (!row->counterpart && other && !other->counterpart) {
            row->counterpart = other;
            other->counterpart = row;
        }
    }
    map_free(&unpaired);
}

static void compare_pair(struct comparing *comparing, enum part_kind kind,
                         const struct named_row *old, const struct named_row *fresh) {
    const struct named_row *row = fresh ? fresh : old;
    struct compared_part *part = row->name
                                     ? compare_part(comparing, kind, old ? old->traffic : NULL,
                                                    fresh ? fresh->traffic : NULL)
                                     : NULL;
    if (!part) {
        return;
    }
    const struct profile_result *profile = fresh ? comparing->found.fresh : comparing->found.old;
    struct sentence name =
        name_function(profile, row->name, kind == PART_FUNCTION ? row->file : NULL);
    if (row->base) {
        SAY(&name, " (a part of %s)", row->base);
    }
    part->name = arena_text(comparing->arena, name.text);
    if (fresh && kind != PART_ZONE) {
        part->subject =
            kind == PART_TYPE ? type_subject(row->name) : function_subject(row->name, row->file);
    }
}

static void compare_rows(struct comparing *comparing, enum part_kind kind) {
    named_row_list old = rows_of(comparing->found.old, kind, comparing->arena);
    named_row_list fresh = rows_of(comparing->found.fresh, kind, comparing->arena);
    for (enum likeness likeness = SAME_FILE; likeness < LIKENESSES; likeness++) {
        pair_rows(old, fresh, likeness);
    }
    FOR_EACH(row, old) {
        compare_pair(comparing, kind, row, row->counterpart);
    }
    FOR_EACH(row, fresh) {
        if (!row->counterpart) {
            compare_pair(comparing, kind, NULL, row);
        }
    }
}

/* --- The profiles. */

/* A profile from release 1 has no windows. */
static bool have_same_frames(const struct profile_result *a, const struct profile_result *b) {
    bool are_same =
        a->frames == b->frames && a->first_frame == b->first_frame &&
        (a->windows.count == b->windows.count || a->windows.count + b->windows.count == 1);
    for (size_t i = 0; i < a->windows.count && i < b->windows.count; i++) {
        are_same &= a->windows.items[i].first == b->windows.items[i].first &&
                    a->windows.items[i].last == b->windows.items[i].last;
    }
    return are_same;
}

static void add_warnings(struct profile_comparison *found, struct arena *arena) {
    if (found->old->frames > 0 && !have_same_frames(found->old, found->fresh)) {
        ADD_TEXT(arena, found->warnings,
                 "the profiles are of different frames. The first is of %s, and the second of %s. "
                 "Give both the same --frames",
                 name_counted_frames(found->old).text, name_counted_frames(found->fresh).text);
    }
    if (found->old->threads > 1 || found->fresh->threads > 1) {
        ADD_TEXT(arena, found->warnings, "with several threads, the misses differ from run to run");
    }
}

struct profile_comparison compare_profiles(const struct profile_result *old,
                                           const struct profile_result *fresh, struct gates gates,
                                           struct arena *arena) {
    struct comparing comparing = {{old, fresh}, gates, arena};
    struct profile_comparison *found = &comparing.found;
    if (!old->cache_model || !fresh->cache_model ||
        !have_same_caches(old->cache_model, fresh->cache_model)) {
        found->obstacle = "the profiles simulated different caches, so they are not compared. Give "
                          "both the same --caches";
        found->totals.other_model = 1;
        return *found;
    }
    if ((old->frames == 0) != (fresh->frames == 0)) {
        found->obstacle =
            "one profile is of a frame and the other of a whole run, so they are not compared";
        return *found;
    }
    compare_part(&comparing, PART_PROGRAM, &old->traffic, &fresh->traffic);
    for (enum part_kind kind = PART_ZONE; kind <= PART_TYPE; kind++) {
        compare_rows(&comparing, kind);
    }
    add_warnings(found, arena);
    /* A program that died early has fewer misses, and must not pass for that. */
    found->ends_otherwise = fresh->signal || fresh->exit_status != old->exit_status;
    found->ending_fails = found->ends_otherwise && (gates.vanished || isfinite(gates.miss_ratio)) &&
                          (fresh->signal ? !old->signal : fresh->exit_status > 0);
    found->totals.regressions += found->ending_fails;
    found->totals.simulated = 1;
    return *found;
}
