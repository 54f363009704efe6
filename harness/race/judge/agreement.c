#include "race/judge/agreement.h"

#include "base/storage.h"
#include "race/judge/verdict.h"

#include <math.h>
#include <stdlib.h>

/* Sizes within this factor are as good as equal. */
#define NEAR_SIZE_RATIO 1.25

struct member {
    const struct duel_result *duel;
    size_t run;
    size_t order; /* in the runs */
    enum match match;
    const char *cache;
    bool taken;
};

typedef LIST_OF(struct member) member_list;

struct matching {
    const struct results *runs;
    size_t run_count;
    struct arena *arena;
    matched_duels_list found;
    member_list unmatched; /* of the family in hand */
};

/* Whether every contender of `other` was timed in `duel`. */
static bool has_met(const struct duel_result *duel, const struct duel_result *other) {
    FOR_EACH(entry, other->entries) {
        if (entry_contends(other, entry) && !entry_was_timed(entry_labelled(duel, entry->label))) {
            return false;
        }
    }
    return true;
}

static bool share_a_contender(const struct duel_result *a, const struct duel_result *b) {
    FOR_EACH(entry, a->entries) {
        if (entry_contends(a, entry) && entry_contends(b, entry_labelled(b, entry->label))) {
            return true;
        }
    }
    return false;
}

static enum agreement agreement_among(const struct duel_result *const *duels, size_t count) {
    bool opposed = false;
    bool unresolved = false;
    bool absent = false;
    for (size_t a = 0; a < count; a++) {
        absent |= !duels[a];
        unresolved |= duels[a] && !winner_of(duels[a]);
        for (size_t b = 0; duels[a] && b < a; b++) {
            if (duels[b] && !share_a_contender(duels[a], duels[b])) {
                if (has_met(duels[a], duels[b]) && has_met(duels[b], duels[a])) {
                    return VERDICT_FLIPS;
                }
                opposed = true;
            }
        }
    }
    if (opposed || unresolved) {
        return opposed ? VERDICT_OTHER_RIVALS : VERDICT_UNRESOLVED;
    }
    return absent ? VERDICT_HOLDS_WHERE_IT_RAN : VERDICT_HOLDS;
}

static bool is_in_same_scenario(const struct member *a, const struct member *b) {
    return is_same_scenario(a->duel, b->duel);
}

static bool differs_only_in_size(const struct member *a, const struct member *b) {
    return settings_equal(&a->duel->params, &b->duel->params, "n");
}

static bool has_same_size(const struct member *a, const struct member *b) {
    return duel_size(a->duel) == duel_size(b->duel);
}

static bool is_in_same_place(const struct member *a, const struct member *b) {
    return a->match == b->match &&
           (a->match == SAME_SIZE ? has_same_size(a, b) : !text_differs(a->cache, b->cache));
}

/* The first member that has not been taken, and all that are like it; none at the end. */
static member_list take_group(member_list *members,
                              bool (*alike)(const struct member *, const struct member *),
                              struct arena *arena) {
    member_list group = {0};
    FOR_EACH(member, *members) {
        if (!member->taken && (group.count == 0 || alike(group.items, member))) {
            *LIST_APPEND(arena, group) = *member;
            member->taken = true;
        }
    }
    return group;
}

/* Of members that are sorted by run, those of one. */
static member_list members_in_run(const member_list *members, size_t run) {
    member_list own = {0};
    FOR_EACH(member, *members) {
        if (member->run == run && own.count++ == 0) {
            own.items = member;
        }
    }
    return own;
}

static double distance_between(const struct member *a, const struct member *b) {
    return fabs(log(duel_size(a->duel) / duel_size(b->duel)));
}

/* Gives each of a run's duels a row of its own, in order of size and as near to that of the row's
 * anchor as this allows. A duel serves several rows only if they repeat its very size. */
static void fill_column(struct matched_duels *rows, const member_list *anchors,
                        const member_list *own) {
    size_t next = 0;
    for (size_t row = 0; row < anchors->count; row++) {
        const struct member *anchor = &anchors->items[row];
        if (next < own->count && (own->count - next == anchors->count - row ||
                                  distance_between(&own->items[next], anchor) <=
                                      distance_between(&own->items[next], anchor + 1))) {
            rows[row].duels[own->items->run] = own->items[next++].duel;
        } else if (next > 0 && distance_between(&own->items[next - 1], anchor) == 0) {
            rows[row].duels[own->items->run] = own->items[next - 1].duel;
        }
    }
}

/* The run that has the most duels of this size or level anchors a row with each. */
static void match_place(struct matching *matching, const member_list *place,
                        setting_list settings) {
    member_list anchors = {0};
    for (size_t run = 0; run < matching->run_count; run++) {
        member_list own = members_in_run(place, run);
        anchors = own.count > anchors.count ? own : anchors;
    }
    struct matched_duels *rows = arena_allocate(matching->arena, anchors.count, sizeof *rows);
    for (size_t i = 0; i < anchors.count; i++) {
        rows[i] = (struct matched_duels){
            .duels = arena_allocate(matching->arena, matching->run_count,
                                    sizeof(const struct duel_result *)),
            .anchor = anchors.items[i].duel,
            .settings = settings,
            .match = place->items->match,
            .cache = place->items->cache,
            .names_sizes = place->items->match == NEAR_SIZE ||
                           (place->items->match != SAME_SIZE && anchors.count > 1)};
    }
    for (size_t run = 0; run < matching->run_count; run++) {
        member_list own = members_in_run(place, run);
        fill_column(rows, &anchors, &own);
    }
    for (struct matched_duels *row = rows; row < rows + anchors.count; row++) {
        size_t present = 0;
        for (size_t run = 0; run < matching->run_count; run++) {
            present += row->duels[run] != NULL;
        }
        if (present > 1) {
            row->agreement = agreement_among(row->duels, matching->run_count);
            *LIST_APPEND(matching->arena, matching->found) = *row;
        } else {
            *LIST_APPEND(matching->arena, matching->unmatched) = anchors.items[row - rows];
        }
    }
}

/* Whether every run that has any of these duels has one of this size. */
static bool is_shared_size(const struct matching *matching, const member_list *family, double n) {
    for (size_t run = 0; run < matching->run_count; run++) {
        member_list own = members_in_run(family, run);
        bool has_it = own.count == 0;
        FOR_EACH(member, own) {
            has_it |= duel_size(member->duel) == n;
        }
        if (!has_it) {
            return false;
        }
    }
    return true;
}

static void place_in_cache(struct member *member, const struct machine_summary *machine) {
    double working_set = duel_size(member->duel) * (double)member->duel->nominal_item_bytes;
    FOR_EACH(cache, machine->caches) {
        size_t bytes = cache->effective_bytes ? cache->effective_bytes : cache->bytes;
        if (working_set > 0 && bytes > 0 && member->match != WITHIN_CACHE) {
            member->match = working_set <= (double)bytes ? WITHIN_CACHE : PAST_CACHE;
            member->cache = cache->name;
        }
    }
}

static int by_run_then_size(const void *left, const void *right) {
    const struct member *a = left;
    const struct member *b = right;
    if (a->run == b->run && duel_size(a->duel) != duel_size(b->duel)) {
        return duel_size(a->duel) < duel_size(b->duel) ? -1 : 1;
    }
    return compare_u64(&a->order, &b->order);
}

static setting_list varying_settings(const struct duel_result *duel, const member_list *scenario,
                                     struct arena *arena) {
    setting_list varying = {0};
    FOR_EACH(setting, duel->params) {
        bool varies = false;
        FOR_EACH(other, *scenario) {
            varies |=
                !values_equal(setting->value, setting_of(&other->duel->params, setting->name));
        }
        if (varies && !text_equal(setting->name, "n")) {
            *LIST_APPEND(arena, varying) = *setting;
        }
    }
    return varying;
}

static bool is_near_in_size(const struct member *a, const struct member *b) {
    return distance_between(a, b) <= log(NEAR_SIZE_RATIO);
}

/* Nearly equal sizes can fall on different sides of a cache's size. */
static void match_the_rest(struct matching *matching, setting_list settings) {
    member_list rest = matching->unmatched;
    LIST_RESET(matching->unmatched);
    LIST_SORT(rest, by_run_then_size);
    FOR_EACH(member, rest) {
        member->match = NEAR_SIZE;
    }
    for (member_list group; (group = take_group(&rest, is_near_in_size, matching->arena)).count;) {
        match_place(matching, &group, settings);
    }
}

static bool share_a_row(const struct matching *matching, size_t first_row,
                        const member_list *members) {
    bool shared = false;
    for (size_t row = first_row; !shared && row < matching->found.count; row++) {
        shared = true;
        FOR_EACH(member, *members) {
            shared &= matching->found.items[row].duels[member->run] == member->duel;
        }
    }
    return shared;
}

/* A size that only some runs have in common gets a row too, if matching by level has parted it. */
static void match_partly_shared_sizes(struct matching *matching, member_list *family,
                                      size_t first_row, setting_list settings) {
    FOR_EACH(member, *family) {
        member->taken = member->match == SAME_SIZE;
        member->match = SAME_SIZE;
    }
    for (member_list group; (group = take_group(family, has_same_size, matching->arena)).count;) {
        if (!share_a_row(matching, first_row, &group)) {
            match_place(matching, &group, settings);
        }
    }
}

static void match_scenario(struct matching *matching, member_list *scenario) {
    struct arena *arena = matching->arena;
    for (member_list family; (family = take_group(scenario, differs_only_in_size, arena)).count;) {
        setting_list settings = varying_settings(family.items->duel, scenario, arena);
        size_t first_row = matching->found.count;
        LIST_RESET(matching->unmatched);
        LIST_SORT(family, by_run_then_size);
        FOR_EACH(member, family) {
            if (!is_shared_size(matching, &family, duel_size(member->duel))) {
                place_in_cache(member, &matching->runs[member->run].machine);
            }
        }
        for (member_list place; (place = take_group(&family, is_in_same_place, arena)).count;) {
            match_place(matching, &place, settings);
        }
        match_the_rest(matching, settings);
        match_partly_shared_sizes(matching, &family, first_row, settings);
    }
}

matched_duels_list match_duels(const struct results *runs, size_t run_count, struct arena *arena) {
    member_list all = {0};
    for (size_t run = 0; run < run_count; run++) {
        FOR_EACH(duel, runs[run].duels) {
            if (count_timed_entries(duel) > 1 && !duel->narrows) {
                struct member member = {duel, run, all.count};
                *LIST_APPEND(arena, all) = member;
            }
        }
    }
    struct matching matching = {runs, run_count, arena};
    for (member_list scenario; (scenario = take_group(&all, is_in_same_scenario, arena)).count;) {
        match_scenario(&matching, &scenario);
    }
    return matching.found;
}
