#include "profile/advice/trials.h"

#include "base/os/host.h"
#include "profile/advice/cures.h"
#include "profile/advice/replay.h"
#include "results/results.h"

#include <math.h>
#include <string.h>

enum { MOST_SUSPECTS = 8, MOST_FINDINGS = 5, LEAST_REPLAYED_MISSES = 64 };
/* Of the data's own cost. To move data changes its misses by a little, one way or the other. */
#define LEAST_REMOVED_SHARE 0.15
#define LEAST_ESTIMATED_SHARE 0.02 /* of the time, for the data's misses */
/* Of what the best cure gains. An easier cure that gains this much is taken in its place. */
#define NEARLY_AS_GOOD 0.75
/* Of a function's cost. A cure that removes this much may end all its waiting. */
#define DECISIVE_SHARE 0.8
/* To pack an item's members saves lines that were on their way together with others of the item.
 * Its gain is so at most this many times the cost of the misses that it removes. */
#define MOST_ERROR_OF_PACKING 5.0

struct function_weight {
    double most_waiting; /* its share of the time that may go to misses */
    double cost_share;   /* of all the profile's misses */
    double cost, saving; /* in the replays */
};

struct trials {
    const struct profile_result *profile;
    const struct profile_builder *builder;
    struct replay_setting setting;
    struct arena arena;
    const struct replayed_misses *before;
    double cost;
    LIST_OF(struct function_weight *) functions;
    struct function_weight **function_of; /* by the number of the tally */
    bool *is_covered;                     /* the same: whether a finding is about its data */
};

static const struct tally *tally_numbered(const struct trials *trials, size_t number) {
    return trials->setting.bursts->tallies.items[number];
}

static size_t tally_count(const struct trials *trials) {
    return trials->setting.bursts->tallies.count;
}

/* --- What a saving is worth. */

static struct function_weight *weigh_function(struct trials *trials, const struct group *group) {
    const struct profile_result *profile = trials->profile;
    struct function_weight *weight = arena_allocate(&trials->arena, 1, sizeof *weight);
    FOR_EACH(row, profile->functions) {
        if (text_equal(row->name, group->example.place->function) &&
            text_equal(row->file, group->example.place->file)) {
            weight->most_waiting = most_waiting_in(row, profile, &trials->builder->costs);
            weight->cost_share = share_of_cost(&row->traffic, profile);
            break;
        }
    }
    return *LIST_APPEND(&trials->arena, trials->functions) = weight;
}

static void weigh_functions(struct trials *trials) {
    struct hash_map known = {0};
    trials->function_of =
        arena_allocate(&trials->arena, tally_count(trials), sizeof(struct function_weight *));
    for (size_t i = 1; i < tally_count(trials); i++) {
        const struct group *group = tally_numbered(trials, i)->lines->groups[BY_FUNCTION];
        struct function_weight *weight = map_find(&known, (uintptr_t)group);
        weight = weight ? weight : map_put(&known, (uintptr_t)group, weigh_function(trials, group));
        weight->cost += trials->before[i].cost;
        trials->cost += trials->before[i].cost;
        trials->function_of[i] = weight;
    }
    map_free(&known);
}

/* Shares of the time. */
struct gain {
    double most, estimate;
};

/* Each function waits less as the cost of its misses falls. Far smaller data may also stay in a
 * nearer cache, which a burst is too short to show, so the bound allows more where much is removed.
 * If the bursts have too little of a function, the rest of it is taken to stay as it is. */
static struct gain gain_of_savings(struct trials *trials) {
    const struct profile_result *profile = trials->profile;
    double time = profile->time.traced_seconds > 0 ? profile->time.traced_seconds * 1e9
                                                   : estimated_time(&profile->traffic);
    struct gain gain = {0};
    FOR_EACH(each, trials->functions) {
        struct function_weight *function = *each;
        double cost = fmax(function->cost, function->cost_share * trials->cost / 4);
        double left = cost > 0 ? fmin(1 - function->saving / cost, 2) : 1;
        double relief = fmin(fmax(1 - left, 0) / DECISIVE_SHARE, 1);
        gain.most += function->most_waiting * (1 - left * (1 - relief * relief));
        gain.estimate +=
            (1 - left) * function->cost_share * total_miss_cost(&profile->traffic) / time;
        function->saving = 0;
    }
    return gain;
}

/* --- Suspects. */

struct costly_data {
    double cost, costliest_cost;
    struct suspect suspect;
};

typedef LIST_OF(struct costly_data) costly_data_list;

static int costliest_first(const void *left, const void *right) {
    const struct costly_data *a = left, *b = right;
    return (a->cost < b->cost) - (a->cost > b->cost);
}

static costly_data_list find_suspects(struct trials *trials) {
    costly_data_list found = {0};
    for (size_t i = 1; i < tally_count(trials); i++) {
        const struct access_kind *kind = &tally_numbered(trials, i)->key.kind;
        double cost = trials->before[i].cost;
        struct costly_data *data = NULL;
        for (size_t k = 0; cost > 0 && !data && k <= found.count; k++) {
            data = k == found.count                           ? LIST_APPEND(&trials->arena, found)
                   : is_suspect(found.items[k].suspect, kind) ? &found.items[k]
                                                              : NULL;
        }
        if (data && cost > data->costliest_cost) {
            data->costliest_cost = cost;
            data->suspect = (struct suspect){kind->type ? kind->type->family : NULL, kind};
        }
        if (data) {
            data->cost += cost;
        }
    }
    LIST_SORT(found, costliest_first);
    found.count = size_min(found.count, MOST_SUSPECTS);
    return found;
}

/* If all the misses of the data that has no finding yet were gone. */
static double most_to_gain(struct trials *trials, const struct cure *cure) {
    for (size_t i = 1; i < tally_count(trials); i++) {
        if (!trials->is_covered[i] && is_cured(cure, &tally_numbered(trials, i)->key.kind)) {
            trials->function_of[i]->saving += trials->before[i].cost;
        }
    }
    return gain_of_savings(trials).most;
}

/* --- Trials. */

struct trial {
    const struct cure *cure;
    const struct replayed_misses *after;
    double gain;
    double left; /* the share of the data's misses, of the kind that the cure is for */
};

/* In the whole profile. */
static struct traffic traffic_of_data(const struct profile_builder *builder,
                                      const struct cure *cure) {
    struct count_sums sums = {{0}};
    FOR_EACH(tally, builder->attribution->tallies.groups[BY_PROGRAM].items[0]->tallies) {
        if (is_cured(cure, &(*tally)->key.kind)) {
            add_counts(&sums, (*tally)->total);
        }
    }
    return traffic_of_counts(builder, &sums);
}

/* Replays take time, and a bound can be far above the best estimate. */
static bool is_worth_trying(struct trials *trials, struct suspect suspect) {
    const struct cure any = {.suspect = suspect};
    struct traffic own = traffic_of_data(trials->builder, &any);
    double time = estimated_time(&trials->profile->traffic);
    return (own.coherence_misses > 0 || total_miss_cost(&own) >= LEAST_ESTIMATED_SHARE * time) &&
           most_to_gain(trials, &any) >= LEAST_GAIN;
}

/* It has no gain if it is not worth telling. */
static struct trial try_cure(struct trials *trials, const struct cure *cure) {
    struct trial trial = {cure, replay(&trials->setting, cure, &trials->arena)};
    enum miss_kind kind = misses_of_cure(cure->kind);
    double cost = 0, saving = 0, before = 0, after = 0;
    for (size_t i = 1; i < tally_count(trials); i++) {
        trials->function_of[i]->saving += trials->before[i].cost - trial.after[i].cost;
        saving += trials->before[i].cost - trial.after[i].cost;
        if (is_cured(cure, &tally_numbered(trials, i)->key.kind)) {
            cost += trials->before[i].cost;
            before += trials->before[i].of_kind[kind];
            after += trial.after[i].of_kind[kind];
        }
    }
    struct gain found = gain_of_savings(trials);
    double gain = found.most;
    if (cure->new_offsets.count > 0) {
        gain = fmin(gain, MOST_ERROR_OF_PACKING * found.estimate);
    } else if (is_for_threads(cure)) { /* a line changes hands once for each access at most */
        struct traffic data = traffic_of_data(trials->builder, cure);
        gain *= fmin(1, data.accesses / (MOST_TRANSFERS_IN_A_TURN * data.coherence_misses));
    }
    trial.left = after / before;
    trial.gain = before >= LEAST_REPLAYED_MISSES && saving >= LEAST_REMOVED_SHARE * cost &&
                         trial.left < 1 - LEAST_REMOVED_SHARE
                     ? gain
                     : 0;
    return trial;
}

/* The model knows only of those that traced code has asked for. */
static bool has_huge_pages_anyway(void) {
    return text_equal(host_describe(0).huge_pages, "always") ||
           strstr(text_or(getenv("GLIBC_TUNABLES"), ""), "hugetlb=1");
}

/* A cure that moves data apart also ends the fights over it. That would be the wrong reason. */
static struct trial best_trial(struct trials *trials, const cure_list *cures) {
    struct trial *all = arena_allocate(&trials->arena, cures->count + 1, sizeof *all);
    double best = 0;
    for (size_t i = 0; i < cures->count; i++) {
        const struct cure *cure = &cures->items[i];
        bool has_fight = best > LEAST_GAIN && is_for_threads(cures->items) && !is_for_threads(cure);
        double most = most_to_gain(trials, cure);
        if (!has_fight && most >= LEAST_GAIN && best < NEARLY_AS_GOOD * most &&
            !(cure->kind == CURE_HUGE_PAGES && has_huge_pages_anyway())) {
            all[i] = try_cure(trials, cure);
            best = fmax(best, all[i].gain);
        }
    }
    while (all->gain < NEARLY_AS_GOOD * best) {
        all++;
    }
    return *all;
}

/* In the whole profile, as its tables have it. A burst starts with cold caches. */
static const struct code_place *costliest_line(struct trials *trials, const struct cure *cure) {
    const struct profile_builder *builder = trials->builder;
    const struct code_place *costliest = cure->suspect.costliest->place;
    struct hash_map costs = {0};
    double most = 0;
    FOR_EACH(tally, builder->attribution->tallies.groups[BY_PROGRAM].items[0]->tallies) {
        const struct code_place *place = (*tally)->key.kind.place;
        if (is_cured(cure, &(*tally)->key.kind)) {
            struct count_sums sums = {{0}};
            add_counts(&sums, (*tally)->total);
            struct traffic traffic = traffic_of_counts(builder, &sums);
            uintptr_t line = (uintptr_t)(*tally)->lines->groups[BY_LINE];
            double *cost = map_find(&costs, line);
            cost = cost ? cost
                        : map_put(&costs, line, arena_allocate(&trials->arena, 1, sizeof *cost));
            *cost += total_miss_cost(&traffic);
            costliest = *cost > most ? place : costliest;
            most = fmax(most, *cost);
        }
    }
    map_free(&costs);
    return costliest;
}

static struct finding_row describe_trial(struct trials *trials, struct trial trial) {
    const struct profile_builder *builder = trials->builder;
    const struct cure *cure = trial.cure;
    const struct access_kind *costliest = cure->suspect.costliest;
    struct traffic traffic = traffic_of_data(builder, cure);
    double misses = misses_of_kind(&traffic, misses_of_cure(cure->kind));
    const struct data_type *type = cure->suspect.family;
    bool moves_members = cure->new_offsets.count > 0;
    struct finding_row row = {
        cure->kind,
        arena_text(builder->arena, type ? type->name : NULL),
        arena_text(builder->arena, costliest->origin->name),
        line_of_place(builder, moves_members ? costliest_line(trials, cure) : costliest->place),
        .bytes = cure->bytes,
        cure->new_bytes,
        misses,
        round_figure(misses * trial.left),
        round_figure(fmin(trial.gain, 1))};
    FOR_EACH(member, cure->members) {
        *LIST_APPEND(builder->arena, row.members) = arena_text(builder->arena, *member);
    }
    return row;
}

/* Data that shares a contested line with the cured data needs no finding of its own. */
static void cover(struct trials *trials, struct trial trial) {
    for (size_t i = 1; i < tally_count(trials); i++) {
        trials->is_covered[i] |=
            is_cured(trial.cure, &tally_numbered(trials, i)->key.kind) ||
            (is_for_threads(trial.cure) && trial.after[i].of_kind[SHARING_MISSES] <
                                               trials->before[i].of_kind[SHARING_MISSES] / 2);
    }
}

static int largest_gain_first(const void *left, const void *right) {
    const struct finding_row *a = left, *b = right;
    return (a->most_gain < b->most_gain) - (a->most_gain > b->most_gain);
}

void add_findings(struct profile_result *profile, const struct profile_builder *builder) {
    const struct attribution *attribution = builder->attribution;
    struct trials trials = {
        profile, builder, {&attribution->bursts, &attribution->model, &builder->costs}};
    FOR_EACH(burst, attribution->bursts) {
        profile->replayed_accesses += burst->count;
    }
    trials.before = replay(&trials.setting, NULL, &trials.arena);
    trials.is_covered = arena_allocate(&trials.arena, tally_count(&trials) + 1, sizeof(bool));
    weigh_functions(&trials);
    costly_data_list suspects = find_suspects(&trials);
    FOR_EACH(data, suspects) {
        if (!is_worth_trying(&trials, data->suspect)) {
            continue;
        }
        cure_list cures =
            propose_cures(&attribution->bursts, data->suspect, profile->sharing.count > 0,
                          attribution->line_shift, &trials.arena);
        struct trial best = best_trial(&trials, &cures);
        if (best.gain >= LEAST_GAIN) {
            *LIST_APPEND(builder->arena, profile->findings) = describe_trial(&trials, best);
            cover(&trials, best);
        }
        FOR_EACH(cure, cures) {
            map_free(&cure->places);
        }
    }
    LIST_SORT(profile->findings, largest_gain_first);
    profile->findings.count = size_min(profile->findings.count, MOST_FINDINGS);
    arena_free(&trials.arena);
}
