#include "layout/recommendation.h"

#include "base/text.h"
#include "race/judge/conclusions.h"
#include "race/judge/lesson.h"
#include "race/judge/verdict.h"
#include "race/words/verdict_text.h"

/* With several toolchains, all are entries of the first. Any may be NULL. */
struct recommendation {
    const struct entry_result *chosen; /* the smallest change that is as fast as any */
    const struct entry_result *fastest, *declared;
    const struct entry_result
        *smaller; /* the fastest of the changes that are smaller than the chosen */
    const struct entry_result *whole; /* the fastest in which items keep their addresses */
    size_t rivals;                    /* of the chosen one */
};

/* One that is raced alone has been chosen already, whatever its times are worth. */
static const struct entry_result *entry_of(const struct duel_result *duel,
                                           const struct layout_result *layout) {
    FOR_EACH(entry, duel->entries) {
        if (text_equal(entry->variant, layout->variant)) {
            bool is_alone = duel->entries.count == 1 && entry_is_ok(entry);
            return is_alone || has_sound_time(duel, entry) ? entry : NULL;
        }
    }
    return NULL;
}

/* Noise does not make a tie of a gap that looks wider than the first. Among many noisy layouts one
 * will look that close by luck, so a change must also be sure to be within the second. */
#define LIKELY_TIE_RATIO 1.05
#define SURE_TIE_RATIO 1.1

static bool keeps_up(const struct duel_result *duel, const struct entry_result *entry,
                     struct recommendation found) {
    if (entry == found.fastest) {
        return true;
    }
    struct ratio gap = speedup_over(duel, found.fastest, entry);
    /* A change whose own gain is in doubt cannot stand in for one whose gain is not. */
    bool is_in_doubt = is_shown_behind(duel, found.declared, found.fastest) &&
                       !is_shown_behind(duel, found.declared, entry);
    return !is_in_doubt && !is_shown_behind(duel, entry, found.fastest) &&
           gap.estimate < LIKELY_TIE_RATIO &&
           (entry == found.declared || gap.high < SURE_TIE_RATIO);
}

static struct recommendation recommend_layout(const struct duel_result *duel) {
    struct recommendation found = {0};
    if (!duel->about.user_struct) {
        return found;
    }
    FOR_EACH(layout, duel->about.user_struct->layouts) {
        const struct entry_result *entry = entry_of(duel, layout);
        found.declared = text_equal(layout->variant, duel->about.plain) ? entry : found.declared;
        found.rivals += entry && found.fastest;
        if (entry && (!found.fastest || entry->ns_per_frame < found.fastest->ns_per_frame)) {
            found.fastest = entry;
        }
        if (entry && layout->keeps_addresses &&
            (!found.whole || entry->ns_per_frame < found.whole->ns_per_frame)) {
            found.whole = entry;
        }
    }
    FOR_EACH(layout, duel->about.user_struct->layouts) {
        const struct entry_result *entry = found.chosen ? NULL : entry_of(duel, layout);
        if (entry && keeps_up(duel, entry, found)) {
            found.chosen = entry;
        } else if (entry && (!found.smaller || entry->ns_per_frame < found.smaller->ns_per_frame)) {
            found.smaller = entry;
        }
    }
    /* To be the only one left is no merit. */
    return found.rivals == 0 && duel->entries.count > 1 && count_timed_entries(duel) == 1
               ? (struct recommendation){0}
               : found;
}

/* A smaller change is worth a mention if it takes no more than this many times as long. */
#define NEARLY_AS_FAST 1.3

enum { MOST_ARRAYS_NAMED = 5, MOST_FIELDS_NAMED = 12, MOST_OTHER_SETTINGS = 4 };

static void say_fields(struct sentence *words, const text_list *fields) {
    size_t named = fields->count > MOST_FIELDS_NAMED ? MOST_FIELDS_NAMED - 2 : fields->count;
    say_list(words, &(text_list){fields->items, named}, named < fields->count ? ", " : " and ");
    if (named < fields->count) {
        SAY(words, " and %zu more", fields->count - named);
    }
}

static void say_arrays(struct sentence *words, const struct layout_result *layout) {
    struct arena arena = {0};
    text_list alone = {0};
    size_t shared = 0;
    bool is_cut = false;
    FOR_EACH(array, layout->arrays) {
        is_cut |= array->fields.count > MOST_FIELDS_NAMED;
        if (array->fields.count == 1 && !layout->keeps_addresses) {
            *LIST_APPEND(&arena, alone) = array->fields.items[0];
        } else if (shared++ < MOST_ARRAYS_NAMED) {
            SAY(words, layout->keeps_addresses && shared > 1 ? " Behind the pointer are "
                       : layout->keeps_addresses || (layout->arrays.count == 1 && array->items == 1)
                           ? " The fields come in the order "
                       : array->items > 1 ? " Each block holds "
                                          : " One array holds ");
            say_fields(words, &array->fields);
            SAY(words, ".");
        }
    }
    if (shared == 0) {
        SAY(words, " It has an array for each field.");
    } else if (alone.count > 0) {
        SAY(words, alone.count > 1 ? " There is an array each for " : " There is an array for ");
        say_fields(words, &alone);
        SAY(words, ".");
    }
    if (is_cut || shared > MOST_ARRAYS_NAMED || (shared > 0 && alone.count > MOST_FIELDS_NAMED)) {
        SAY(words, " The report and --emit list every field.");
    }
    arena_free(&arena);
}

static void say_cost_of_addresses(struct sentence *words, const struct duel_result *duel,
                                  struct recommendation found) {
    const struct struct_result *described = duel->about.user_struct;
    if (!described->pointing_field && !described->is_on_heap) {
        return;
    }
    SAY(words,
        " In %s, an item has no address, so every pointer to one%s%s%s must become an index, "
        "and items can no longer be allocated one by one.",
        found.chosen->label, described->pointing_field ? ", such as " : "",
        text_or(described->pointing_field, ""), described->pointing_field ? "," : "");
    if (found.whole) {
        SAY(words, " The fastest layout that keeps addresses is %s, which takes %s as long.",
            found.whole->label,
            format_factor(speedup_over(duel, found.chosen, found.whole).estimate).text);
    }
}

static const struct layout_result *layout_of(const struct duel_result *duel,
                                             const struct entry_result *entry) {
    const struct layout_result *layout = duel->about.user_struct->layouts.items;
    while (!text_equal(layout->variant, entry->variant)) {
        layout++;
    }
    return layout;
}

static void say_smaller_change(struct sentence *words, const struct duel_result *duel,
                               struct recommendation found) {
    if (!found.smaller || found.smaller == found.declared) {
        return;
    }
    struct ratio gap = speedup_over(duel, found.chosen, found.smaller);
    if (!is_shown_behind(duel, found.smaller, found.chosen)) {
        SAY(words, " The layout %s is a smaller change, and may be as fast: it takes %s as long.",
            found.smaller->label, format_ratio(gap).text);
    } else if (gap.estimate < NEARLY_AS_FAST) {
        SAY(words, " The layout %s is a smaller change, and takes %s as long.",
            found.smaller->label, format_factor(gap.estimate).text);
    }
}

static void say_choice(struct sentence *words, const struct duel_result *duel,
                       struct recommendation found) {
    const char *name = text_or(duel->about.user_struct->name, "the struct");
    if (found.rivals == 0) {
        SAY(words, "Only %s raced, so it was not compared with other layouts.",
            found.chosen->label);
    } else if (found.chosen == found.declared) {
        struct ratio gain = speedup_over(duel, found.fastest, found.declared);
        SAY(words, "Recommendation: keep %s as it is. No layout beats it%s.", name,
            found.fastest == found.declared || is_within_a_tie(gain) ? "" : " beyond the noise");
    } else if (found.declared && entry_contends(duel, found.declared) &&
               !is_shown_behind(duel, found.declared, found.chosen)) {
        SAY(words,
            "Recommendation: %s, but the times are too noisy to be sure. It leads %s as it is by "
            "%s; run again on a quieter machine.",
            found.chosen->label, name,
            format_ratio(speedup_over(duel, found.chosen, found.declared)).text);
    } else {
        SAY(words, "Recommendation: %s", found.chosen->label);
        if (found.declared) {
            SAY(words, ", which is %s faster than %s as it is",
                format_factor(speedup_over(duel, found.chosen, found.declared).estimate).text,
                name);
        }
        SAY(words, ".");
        if (found.fastest != found.chosen) {
            SAY(words, " It is the smallest change among the fastest.");
        }
        say_arrays(words, layout_of(duel, found.chosen));
        say_smaller_change(words, duel, found);
    }
}

/* Only where the chosen layout falls notably behind. */
static void say_other_settings(struct sentence *words, const struct results *results,
                               const struct duel_result *duel, const char *label) {
    size_t count = 0;
    for (size_t i = 0; i < results->duels.count && i < results->plan.duels; i++) {
        const struct duel_result *other = &results->duels.items[i];
        const struct entry_result *chosen = entry_labelled(other, label);
        const struct entry_result *better = recommend_layout(other).chosen;
        if (!text_equal(other->pattern, duel->pattern) || !better || !chosen ||
            !is_shown_behind(other, chosen, better) ||
            speedup_over(other, better, chosen).estimate < NOTABLE_RATIO ||
            count++ >= MOST_OTHER_SETTINGS) {
            continue;
        }
        SAY(words, "%s %s at", count == 1 ? " Elsewhere, take" : ";", better->label);
        FOR_EACH(setting, other->params) {
            if (!values_equal(setting->value, setting_of(&duel->params, setting->name))) {
                SAY(words, " %s=%s", setting->name,
                    format_value_of(setting->name, setting->value).text);
            }
        }
    }
    SAY(words, "%s", count > MOST_OTHER_SETTINGS ? "; and so on." : count ? "." : "");
}

static void say_why_order_fails(struct sentence *words, const struct duel_result *duel) {
    FOR_EACH(layout, duel->about.user_struct->layouts) {
        const struct entry_result *entry = entry_labelled(duel, layout->variant);
        if (layout->keeps_addresses && entry && entry->status == STATUS_FAILED &&
            !text_equal(layout->variant, duel->about.plain)) {
            SAY(words,
                "The failure of %s shows that some code depends on where the fields are: a cast, a "
                "positional initialiser, or a file that is compiled apart. CD_PIN such fields, and "
                "#include such files. ",
                entry->label);
            return;
        }
    }
}

static struct sentence describe_recommendation(const struct results *results,
                                               const struct duel_result *duel) {
    struct sentence words = {{0}};
    struct recommendation found = recommend_layout(duel);
    say_why_order_fails(&words, duel);
    if (!found.chosen) {
        SAY(&words, "No layout is recommended, since %s.",
            duel->spoiled ? SPOILED_WORDS : "fewer than two were timed");
        return words;
    }
    say_choice(&words, duel, found);
    if (!layout_of(duel, found.chosen)->keeps_addresses) {
        say_cost_of_addresses(&words, duel, found);
    }
    say_other_settings(&words, results, duel, found.chosen->label);
    if (duel->about.user_struct->is_model) {
        SAY(&words, " This answer is for a model of your program, without its other work, so the "
                    "program will gain less or nothing. Prove a change with `cacheduel race`.");
    }
    return words;
}

void draw_conclusions_with_advice(struct results *results) {
    struct arena *arena = &results->conclusions_arena;
    FOR_EACH(duel, results->duels) {
        const struct entry_result *chosen = recommend_layout(duel).chosen;
        duel->recommended = chosen ? chosen->variant : NULL;
    }
    draw_conclusions(results);
    lesson_list lessons = find_lessons(results, arena);
    FOR_EACH(lesson, lessons) {
        struct duel_result *duel = &results->duels.items[lesson->duel - results->duels.items];
        if (duel->about.user_struct) {
            duel->advice = arena_text(arena, describe_recommendation(results, duel).text);
        }
    }
}
