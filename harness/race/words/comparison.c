#include "race/words/comparison.h"

#include "present/sentence.h"
#include "present/terminal.h"
#include "race/judge/change.h"
#include "race/words/verdict_text.h"
#include "results/merge.h"

#include <math.h>

/* --- What makes two results files less comparable than they look. */

struct indexed_run {
    const struct results *results;
    struct hash_map trials;
};

static void warn_of_file(const char *name, const struct results *results) {
    if (!results->complete) {
        print_warning("%s is unfinished", name);
    }
    if (results->build.fit_for_timing == SWITCH_OFF) {
        print_warning("%s is from a debug or sanitizer build", name);
    }
}

static void warn_of_setting(const char *name, const char *before, const char *after) {
    if (before && after && !text_equal(before, after)) {
        print_warning("the runs differ in %s: %s, then %s", name, before, after);
    }
}

/* Its parameters, with the seed and the trace as two more. */
static setting_list inputs_of(const struct duel_result *duel, struct arena *arena) {
    setting_list inputs = {0};
    FOR_EACH(setting, duel->params) {
        *LIST_APPEND(arena, inputs) = *setting;
    }
    const struct recording_summary *trace = &duel->recording;
    *LIST_APPEND(arena, inputs) = (struct setting){"seed", {.number = (double)duel->seed}};
    *LIST_APPEND(arena, inputs) = (struct setting){
        "trace",
        {arena_format(arena, "%s %s", text_or(trace->digest, ""), text_or(trace->name, ""))}};
    return inputs;
}

/* Adds each input whose value in a duel of `run` is one that `other` never has in that scenario. */
static void add_differences(text_list *names, const struct results *run,
                            const struct results *other, struct arena *arena) {
    struct hash_map seen = {0};
    FOR_EACH(duel, other->duels) {
        setting_list inputs = inputs_of(duel, arena);
        map_put(&seen, scenario_key(duel), duel);
        FOR_EACH(input, inputs) {
            map_put(&seen, scenario_key(duel) + setting_key(input), duel);
        }
    }
    FOR_EACH(duel, run->duels) {
        setting_list inputs = inputs_of(duel, arena);
        FOR_EACH(input, inputs) {
            if (!duel->narrows && map_find(&seen, scenario_key(duel)) &&
                !map_find(&seen, scenario_key(duel) + setting_key(input))) {
                add_if_new(arena, names, input->name);
            }
        }
    }
    map_free(&seen);
}

/* What its default sizes went by; 0 if that is unknown. */
static size_t last_cache_bytes(const struct machine_summary *machine) {
    size_t bytes = 0;
    FOR_EACH(cache, machine->caches) {
        bytes = cache->effective_bytes ? cache->effective_bytes : cache->bytes;
    }
    return bytes;
}

static void warn_of_default_sizes(const struct results *old, const struct results *fresh) {
    size_t before = last_cache_bytes(&old->machine);
    size_t after = last_cache_bytes(&fresh->machine);
    if (before && after && before != after) {
        print_warning("default sizes were based on a last cache of %s, then %s. To compare every "
                      "duel, give both runs the same --n or --caches",
                      format_bytes((double)before).text, format_bytes((double)after).text);
    }
}

static void warn_of_parameters(const struct results *old, const struct results *fresh) {
    struct arena arena = {0};
    text_list names = {0};
    add_differences(&names, old, fresh, &arena);
    add_differences(&names, fresh, old, &arena);
    if (names.count > 0) {
        struct sentence list = {{0}};
        say_list(&list, &names, ", ");
        print_warning("duels whose parameters differ are not compared. They differ in %s",
                      list.text);
        warn_of_default_sizes(old, fresh);
    }
    arena_free(&arena);
}

/* Once, for the first entry that both runs built or linked in different ways. */
static void warn_of_builds(const struct results *old, const struct hash_map *fresh) {
    FOR_EACH(duel, old->duels) {
        const struct duel_result *same = same_trial_in(fresh, duel);
        FOR_EACH(entry, duel->entries) {
            const struct entry_result *other = entry_labelled(same, entry->label);
            if (other && entry->allocator && other->allocator &&
                text_differs(entry->allocator, other->allocator)) {
                print_warning("%s had the heap of %s, then of %s", entry->label, entry->allocator,
                              other->allocator);
                return;
            }
            if (other && entry->compiler && other->compiler &&
                (text_differs(entry->compiler, other->compiler) ||
                 text_differs(entry->flags, other->flags))) {
                print_warning("%s was built by %s with %s, then by %s with %s", entry->label,
                              entry->compiler, text_or(entry->flags, "no flags"), other->compiler,
                              text_or(other->flags, "no flags"));
                return;
            }
        }
    }
}

/* On standard error. */
static void warn_of_differences(const struct indexed_run *before, const struct indexed_run *after) {
    const struct results *old = before->results;
    const struct results *fresh = after->results;
    enum machine_difference difference = machine_difference(&old->machine, &fresh->machine);
    if (difference != SAME_MACHINE) {
        print_warning("the machines differ in %s, so a change may come from the machine",
                      machine_difference_name(difference));
    }
    warn_of_setting("isa", old->machine.isa, fresh->machine.isa);
    warn_of_setting("governor", old->machine.governor, fresh->machine.governor);
    warn_of_setting("huge_pages", old->machine.huge_pages, fresh->machine.huge_pages);
    warn_of_setting("preset", old->plan.preset, fresh->plan.preset);
    warn_of_builds(old, &after->trials);
    warn_of_parameters(old, fresh);
    warn_of_file("OLD", old);
    warn_of_file("NEW", fresh);
}

/* --- The changes, duel by duel. */

#define DRIFT_WORTH_A_WARNING 1.15
#define MISSES_WORTH_A_LINE 0.01

struct comparison {
    struct indexed_run old, fresh;
    bool same_machine;
    struct gates gates;
    struct comparison_totals totals;
    size_t slower, faster, with_more_misses;
    double widest_drift;
    const struct duel_result *titled; /* the duel whose title was printed last */
    struct arena arena;
};

/* `label` is NULL for a line about the whole duel. Either duel may be NULL. */
static void start_line(struct comparison *comparison, struct duel_pair duels, const char *label) {
    const struct duel_result *duel = duels.old ? duels.old : duels.fresh;
    if (comparison->titled != duel) {
        printf("\n%s\n", duel_title(duel).text);
        comparison->titled = duel;
    }
    const struct entry_result *old = entry_labelled(duels.old, label);
    const struct entry_result *fresh = entry_labelled(duels.fresh, label);
    const struct entry_result *named = !fresh || (old && old->unverified) ? old : fresh;
    printf("  %s%s", named ? marked_label(named, &comparison->arena) : "", named ? ": " : "");
}

static void end_line(struct comparison *comparison, bool regressed) {
    comparison->totals.regressions += regressed;
    puts(regressed ? "; a regression" : "");
}

static void print_change(struct comparison *comparison, struct duel_pair duels, const char *label,
                         struct change change) {
    bool slower = change.corrected > 1;
    *(slower ? &comparison->slower : &comparison->faster) += 1;
    start_line(comparison, duels, label);
    bool drifted = fabs(log(change.measured / change.corrected)) >= 0.01;
    struct word verdict =
        format_word("%s, %+.0f%%", slower ? "slower" : "faster", 100 * (change.corrected - 1));
    double old_ns = entry_labelled(duels.old, label)->ns_per_frame;
    double fresh_ns = entry_labelled(duels.fresh, label)->ns_per_frame;
    printf("%s: ", drifted ? format_word("measured %+.0f%%", 100 * (change.measured - 1)).text
                           : verdict.text);
    if (duels.old->commands) {
        printf("from %s to %s", format_time(old_ns).text, format_time(fresh_ns).text);
    } else {
        printf("from %s to %s µs a frame", format_figure(old_ns / 1e3).text,
               format_figure(fresh_ns / 1e3).text);
    }
    if (drifted) {
        printf("; corrected for the machine's drift of %+.0f%%: %s",
               100 * (change.measured / change.corrected - 1), verdict.text);
    }
    end_line(comparison, change.corrected > comparison->gates.time_ratio);
}

static void print_absence(const char *figure, const char *file, const struct entry_result *other) {
    printf("%s only in %s", figure, file);
    if (other && other->reason) {
        printf("; %s in the other: %s", status_name(other->status), other->reason);
    }
}

static void compare_times(struct comparison *comparison, struct duel_pair duels,
                          const struct entry_result *old, struct drift drift) {
    const struct entry_result *fresh = entry_labelled(duels.fresh, old->label);
    struct gates gates = comparison->gates;
    if (can_compare(duels, old->label)) {
        struct change change =
            change_between(duels, old->label, drift, comparison->totals.compared);
        if (change.beyond_noise) {
            print_change(comparison, duels, old->label, change);
        }
    } else if (entry_was_timed(old) && !entry_was_timed(fresh)) {
        start_line(comparison, duels, old->label);
        print_absence("timed", "OLD", fresh);
        end_line(comparison, gates.vanished ||
                                 (isfinite(gates.time_ratio) && has_dropped_out(duels, old)) ||
                                 (isfinite(gates.miss_ratio) && has_failed(fresh)));
    }
}

static void print_miss_changes(struct comparison *comparison, struct duel_pair duels,
                               const char *label) {
    double tolerated = comparison->gates.miss_ratio;
    miss_change_list changes =
        miss_changes(duels, label, fmin(MISSES_WORTH_A_LINE, tolerated - 1), &comparison->arena);
    bool rose = false;
    bool regressed = false;
    FOR_EACH(change, changes) {
        if (change == changes.items) {
            start_line(comparison, duels, label);
            printf("simulated misses per frame");
        }
        printf(", %s from %s to %s", change->level, format_count(change->old).text,
               format_count(change->fresh).text);
        if (change->old >= 1) {
            printf(" (%+.0f%%)", 100 * (change->fresh / change->old - 1));
        }
        rose |= change->fresh > change->old;
        regressed |= isfinite(tolerated) && change->fresh > tolerated * change->old;
    }
    if (changes.count > 0) {
        bool is_exact = entry_labelled(duels.old, label)->cache->repeatable &&
                        entry_labelled(duels.fresh, label)->cache->repeatable;
        printf("%s", is_exact ? "" : "; some of its memory lands elsewhere in each run");
        end_line(comparison, regressed);
    }
    comparison->with_more_misses += rose;
}

static void compare_misses(struct comparison *comparison, struct duel_pair duels,
                           const struct entry_result *old) {
    const struct entry_result *fresh = entry_labelled(duels.fresh, old->label);
    struct gates gates = comparison->gates;
    bool is_told = entry_was_timed(old) && !entry_was_timed(fresh);
    bool is_expected = duels.fresh->cache_model || isfinite(gates.miss_ratio);
    if (can_compare_misses(duels, old->label)) {
        comparison->totals.simulated++;
        print_miss_changes(comparison, duels, old->label);
    } else if (entry_was_analyzed(old) && !entry_was_analyzed(fresh) && is_expected && !is_told) {
        start_line(comparison, duels, old->label);
        print_absence("simulated", "OLD", fresh);
        end_line(comparison, gates.vanished || (isfinite(gates.miss_ratio) && has_failed(fresh)));
    }
}

static void compare_duel(struct comparison *comparison, struct duel_pair duels) {
    struct drift drift = drift_between(duels, comparison->same_machine);
    if (duels.old->spoiled || duels.fresh->spoiled) {
        comparison->totals.spoiled++;
        start_line(comparison, duels, NULL);
        printf("not compared: " SPOILED_WORDS " in %s\n", !duels.fresh->spoiled ? "OLD"
                                                          : duels.old->spoiled  ? "both"
                                                                                : "NEW");
    } else {
        comparison->widest_drift = fmax(comparison->widest_drift, drift.widest);
    }
    comparison->totals.other_model +=
        duels.old->cache_model && duels.fresh->cache_model &&
        !is_same_model(duels.old->cache_model, duels.fresh->cache_model);
    FOR_EACH(old, duels.old->entries) {
        compare_times(comparison, duels, old, drift);
        compare_misses(comparison, duels, old);
    }
    FOR_EACH(fresh, duels.fresh->entries) {
        const struct entry_result *old = entry_labelled(duels.old, fresh->label);
        if (entry_was_timed(fresh) && !entry_was_timed(old)) {
            start_line(comparison, duels, fresh->label);
            print_absence("timed", "NEW", old);
            end_line(comparison, false);
        }
    }
}

static size_t count_comparable(const struct results *old, const struct hash_map *fresh) {
    size_t count = 0;
    FOR_EACH(duel, old->duels) {
        struct duel_pair duels = {duel, same_trial_in(fresh, duel)};
        FOR_EACH(entry, duel->entries) {
            count += duels.fresh && can_compare(duels, entry->label);
        }
    }
    return count;
}

static void compare_duels(struct comparison *comparison) {
    const struct results *old = comparison->old.results;
    FOR_EACH(duel, old->duels) {
        struct duel_pair duels = {duel, same_trial_in(&comparison->fresh.trials, duel)};
        if (duels.fresh) {
            compare_duel(comparison, duels);
        } else {
            /* Those past the plan narrow a crossover or a threshold, wherever noise leads them. */
            bool was_planned = (size_t)(duel - old->duels.items) < old->plan.duels;
            start_line(comparison, duels, NULL);
            printf("only in OLD");
            end_line(comparison, comparison->gates.vanished && was_planned &&
                                     count_entries(duel, STATUS_OK) > 0);
        }
    }
    FOR_EACH(duel, comparison->fresh.results->duels) {
        if (!same_trial_in(&comparison->old.trials, duel)) {
            start_line(comparison, (struct duel_pair){NULL, duel}, NULL);
            puts("only in NEW");
        }
    }
}

struct comparison_totals print_comparison(const struct results *old, const struct results *fresh,
                                          struct gates gates) {
    enum machine_difference difference = machine_difference(&old->machine, &fresh->machine);
    struct comparison comparison = {{old, index_trials(old)},
                                    {fresh, index_trials(fresh)},
                                    difference == SAME_MACHINE || difference == OTHER_KERNEL,
                                    gates};
    size_t compared = comparison.totals.compared = count_comparable(old, &comparison.fresh.trials);
    compare_duels(&comparison);
    putchar('\n');
    if (comparison.totals.simulated > 0) {
        printf("Simulated in both: %zu. With more misses: %zu.\n", comparison.totals.simulated,
               comparison.with_more_misses);
    }
    if (compared > 0 || comparison.totals.simulated == 0) {
        printf("Timed in both: %zu. Slower: %zu. Faster: %zu. Within noise: %zu.\n", compared,
               comparison.slower, comparison.faster,
               compared - comparison.slower - comparison.faster);
    }
    fflush(stdout);
    warn_of_differences(&comparison.old, &comparison.fresh);
    if (exp(comparison.widest_drift) > DRIFT_WORTH_A_WARNING) {
        print_warning("the machine's own speed differed by up to %.0f%% between the runs, which "
                      "can hide a change of that size",
                      100 * (exp(comparison.widest_drift) - 1));
    }
    if (comparison.totals.spoiled > 0) {
        print_warning("%zu spoiled duel%s not compared; stop other work, and run again",
                      comparison.totals.spoiled,
                      comparison.totals.spoiled == 1 ? " was" : "s were");
    }
    if (comparison.totals.other_model > 0) {
        print_warning("the runs simulated different caches, so their misses are not "
                      "compared. Give both the same --caches and --tlb");
    }
    map_free(&comparison.old.trials);
    map_free(&comparison.fresh.trials);
    arena_free(&comparison.arena);
    return comparison.totals;
}
