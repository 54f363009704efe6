#include "output/comparison_warnings.h"

#include "output/sentence.h"
#include "results/merge.h"

static void warn_of_file(const char *name, const struct results *results) {
    if (!results->complete) {
        fprintf(stderr, "Warning: %s is unfinished.\n", name);
    }
    if (results->build.fit_for_timing == SWITCH_OFF) {
        fprintf(stderr, "Warning: %s is from a debug or sanitizer build.\n", name);
    }
}

static void warn_of_setting(const char *name, const char *before, const char *after) {
    if (before && after && !text_equal(before, after)) {
        fprintf(stderr, "Warning: the runs differ in %s: %s, then %s.\n", name, before, after);
    }
}

static void add_differing_parameters(text_list *names, const struct duel_result *duel,
                                     const struct duel_result *other, struct arena *arena) {
    FOR_EACH(setting, duel->params) {
        if (!values_equal(setting->value, setting_of(&other->params, setting->name))) {
            add_if_new(arena, names, setting->name);
        }
    }
}

/* The names of all that keeps two duels of one scenario apart. */
static text_list differences_between(const struct duel_result *a, const struct duel_result *b,
                                     struct arena *arena) {
    text_list names = {0};
    add_differing_parameters(&names, a, b, arena);
    add_differing_parameters(&names, b, a, arena);
    if (a->seed != b->seed) {
        add_if_new(arena, &names, "seed");
    }
    if (!is_same_recording(&a->recording, &b->recording)) {
        add_if_new(arena, &names, "trace");
    }
    return names;
}

/* Adds what keeps `duel` from its nearest relative among `others`. */
static void add_differences(text_list *names, const struct duel_result *duel,
                            const struct results *others, struct arena *arena) {
    struct arena scratch = {0};
    text_list fewest = {0};
    FOR_EACH(other, others->duels) {
        if (text_equal(duel->pattern, other->pattern) &&
            text_equal(duel->scenario, other->scenario)) {
            text_list found = differences_between(duel, other, &scratch);
            fewest = fewest.count == 0 || found.count < fewest.count ? found : fewest;
        }
    }
    FOR_EACH(name, fewest) {
        add_if_new(arena, names, *name);
    }
    arena_free(&scratch);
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
        fprintf(
            stderr,
            "Warning: default sizes were based on a last cache of %s, then %s. To compare every "
            "duel, give both runs the same --n or --caches.\n",
            format_bytes((double)before).text, format_bytes((double)after).text);
    }
}

static void warn_of_parameters(const struct results *old, const struct results *fresh) {
    const struct results *runs[] = {old, fresh};
    struct arena arena = {0};
    text_list names = {0};
    for (size_t side = 0; side < 2; side++) {
        FOR_EACH(duel, runs[side]->duels) {
            if (!same_trial_in(runs[!side], duel)) {
                add_differences(&names, duel, runs[!side], &arena);
            }
        }
    }
    if (names.count > 0) {
        struct sentence list = {{0}};
        say_list(&list, &names, ", ");
        fprintf(stderr,
                "Warning: duels whose parameters differ are not compared. They differ in %s.\n",
                list.text);
        warn_of_default_sizes(old, fresh);
    }
    arena_free(&arena);
}

/* Once, for the first entry that both runs built, in different ways. */
static void warn_of_builds(const struct results *old, const struct results *fresh) {
    FOR_EACH(duel, old->duels) {
        const struct duel_result *same = same_trial_in(fresh, duel);
        FOR_EACH(entry, duel->entries) {
            const struct entry_result *other = entry_labelled(same, entry->label);
            if (other && entry->compiler && other->compiler &&
                (text_differs(entry->compiler, other->compiler) ||
                 text_differs(entry->flags, other->flags))) {
                fprintf(stderr, "Warning: %s was built by %s with %s, then by %s with %s.\n",
                        entry->label, entry->compiler, text_or(entry->flags, "no flags"),
                        other->compiler, text_or(other->flags, "no flags"));
                return;
            }
        }
    }
}

void warn_of_differences(const struct results *old, const struct results *fresh) {
    enum machine_difference difference = machine_difference(&old->machine, &fresh->machine);
    if (difference != SAME_MACHINE) {
        fprintf(stderr,
                "Warning: the machines differ in %s, so a change may come from the machine.\n",
                machine_difference_name(difference));
    }
    warn_of_setting("isa", old->machine.isa, fresh->machine.isa);
    warn_of_setting("governor", old->machine.governor, fresh->machine.governor);
    warn_of_setting("huge_pages", old->machine.huge_pages, fresh->machine.huge_pages);
    warn_of_setting("preset", old->plan.preset, fresh->plan.preset);
    warn_of_builds(old, fresh);
    warn_of_parameters(old, fresh);
    warn_of_file("OLD", old);
    warn_of_file("NEW", fresh);
}
