#include "race/judge/lesson.h"

#include "base/storage.h"
#include "race/judge/verdict.h"

#include <string.h>

bool is_users(const struct entry_result *entry) {
    return entry->source.name || text_equal(entry->kind, "user") ||
           text_equal(entry->kind, "command");
}

bool races_a_users_entry(const struct duel_result *duel) {
    bool any = false;
    FOR_EACH(entry, duel->entries) {
        any |= is_users(entry);
    }
    return any;
}

static bool is_users_own(const struct duel_result *duel) {
    return duel->about.file || duel->commands;
}

/* By its label, or by its name under any toolchain. */
static bool was_timed(const struct duel_result *duel, const char *variant) {
    bool timed = false;
    FOR_EACH(entry, duel->entries) {
        timed |= (text_equal(entry->label, variant) || text_equal(entry->variant, variant)) &&
                 entry_was_timed(entry);
    }
    return timed;
}

static bool times_a_users_entry(const struct duel_result *duel) {
    bool any = false;
    FOR_EACH(entry, duel->entries) {
        any |= is_users(entry) && entry_was_timed(entry);
    }
    return any;
}

/* Each of these outweighs all that follow it. The first duel has the default scenario, or the first
 * that the user listed. Within a sweep, the default value is the typical one, and the first is
 * often an extreme. */
static unsigned merit_of(const struct duel_result *duel, const struct duel_result *first) {
    enum { MOST_CHANGES = 63 };
    const bool qualities[] = {
        times_a_users_entry(duel),          !duel->spoiled,
        count_timed_entries(duel) > 1,      is_same_scenario(duel, first),
        was_timed(duel, duel->about.plain), was_timed(duel, duel->about.cure),
    };
    unsigned merit = 0;
    for (size_t i = 0; i < sizeof qualities / sizeof *qualities; i++) {
        merit = 2 * merit + qualities[i];
    }
    merit = (MOST_CHANGES + 1) * merit + MOST_CHANGES -
            (unsigned)size_min(duel->about.changed.count, MOST_CHANGES);
    merit = 2 * merit + settings_equal(&duel->params, &first->params, "n");
    /* The user's own cases are best shown where they gave an answer. A layout is recommended in
     * spite of noise. */
    bool races_cases = duel->about.file && !duel->about.user_struct;
    return 2 * merit + (races_cases && outcome_of(duel) != OUTCOME_TOO_NOISY);
}

/* Of equal merit, the largest, since that is where layout matters most. */
static const struct duel_result *choose_duel(const struct results *results,
                                             const struct duel_result *first) {
    const struct duel_result *best = first;
    unsigned best_merit = merit_of(first, first);
    FOR_EACH(duel, results->duels) {
        if (!text_equal(duel->pattern, first->pattern) || duel->narrows ||
            count_timed_entries(duel) == 0) {
            continue;
        }
        unsigned merit = merit_of(duel, first);
        if (merit > best_merit || (merit == best_merit && duel_size(duel) > duel_size(best))) {
            best = duel;
            best_merit = merit;
        }
    }
    return best;
}

static void feature(struct lesson *lesson, const struct entry_result *entry, enum lesson_role role,
                    struct arena *arena) {
    bool is_new = entry_was_timed(entry);
    FOR_EACH(featured, lesson->entries) {
        is_new &= featured->entry != entry;
    }
    if (is_new) {
        *LIST_APPEND(arena, lesson->entries) =
            (struct featured_entry){entry, is_users_own(lesson->duel) ? ROLE_OTHER
                                           : is_users(entry)          ? ROLE_YOURS
                                                                      : role};
    }
}

static const struct entry_result *fastest_of_kind(struct ranking ranking, const char *kind) {
    for (size_t i = 0; i < ranking.timed; i++) {
        if (!is_users(ranking.entries[i]) && text_equal(ranking.entries[i]->kind, kind)) {
            return ranking.entries[i];
        }
    }
    return NULL;
}

/* Tuning that gains next to nothing does not earn the title. */
static bool gains_nothing(const struct duel_result *duel, const struct entry_result *tuned,
                          const struct entry_result *textbook) {
    return tuned && textbook && !is_shown_behind(duel, textbook, tuned) &&
           speedup_over(duel, tuned, textbook).estimate < NOTABLE_RATIO;
}

static enum lesson_role role_of(const struct duel_result *duel, const struct entry_result *entry) {
    if (text_equal(entry->variant, duel->about.plain)) {
        return ROLE_PLAIN;
    }
    return text_equal(entry->variant, duel->about.cure) ? ROLE_CURE : ROLE_OTHER;
}

/* For each toolchain: the baseline's variant, the user's, and the two fastest. */
static struct lesson lesson_by_toolchain(const struct duel_result *duel, text_list toolchains,
                                         struct arena *arena) {
    struct lesson lesson = {duel};
    struct ranking ranking = rank_entries(duel, arena);
    const struct entry_result *baseline = baseline_of(duel);
    if (baseline) {
        feature(&lesson, baseline, role_of(duel, baseline), arena);
    }
    FOR_EACH(toolchain, toolchains) {
        for (size_t i = ranking.timed; i-- > 0;) {
            const struct entry_result *entry = ranking.entries[i];
            size_t faster = 0;
            for (size_t k = 0; k < i; k++) {
                faster += text_equal(ranking.entries[k]->toolchain, *toolchain);
            }
            if (text_equal(entry->toolchain, *toolchain) &&
                (faster < 2 || is_users(entry) ||
                 (baseline && text_equal(entry->variant, baseline->variant)))) {
                feature(&lesson, entry, role_of(duel, entry), arena);
            }
        }
    }
    for (size_t i = 0; i < ranking.timed; i++) {
        if (!ranking.entries[i]->toolchain) {
            feature(&lesson, ranking.entries[i], ROLE_OTHER, arena);
        }
    }
    return lesson;
}

/* Of the groupings that a search found, the fastest stands for all but the recommended one. */
static bool is_a_further_grouping(const struct duel_result *duel, struct ranking ranking,
                                  size_t place) {
    bool follows_one = false;
    for (size_t i = 0; i < place; i++) {
        follows_one |= text_starts_with(ranking.entries[i]->label, "grouped");
    }
    const char *label = ranking.entries[place]->label;
    return duel->about.user_struct && follows_one && text_starts_with(label, "grouped") &&
           !text_equal(label, duel->recommended);
}

static struct lesson lesson_of(const struct duel_result *duel, struct arena *arena) {
    text_list toolchains = toolchains_in(duel, arena);
    if (toolchains.count > 1) {
        return lesson_by_toolchain(duel, toolchains, arena);
    }
    struct lesson lesson = {duel};
    struct ranking ranking = rank_entries(duel, arena);
    feature(&lesson,
            is_users_own(duel) ? baseline_of(duel) : entry_labelled(duel, duel->about.plain),
            ROLE_PLAIN, arena);
    for (size_t i = 0; lesson.entries.count == 0 && i < ranking.timed; i++) {
        const struct entry_result *entry = ranking.entries[i];
        if (entry->is_baseline || i + 1 == ranking.timed) {
            feature(&lesson, entry, ROLE_OTHER, arena);
        }
    }
    feature(&lesson, entry_labelled(duel, duel->about.cure), ROLE_CURE, arena);
    feature(&lesson, fastest_of_kind(ranking, "peer"), ROLE_LIBRARY, arena);
    const struct entry_result *best = fastest_of_kind(ranking, "tuned");
    if (gains_nothing(duel, best, fastest_of_kind(ranking, "textbook"))) {
        lesson.tuned_in_vain = best;
        best = lesson.as_fast_untuned = fastest_of_kind(ranking, "textbook");
    }
    feature(&lesson, best, ROLE_BEST, arena);
    for (size_t i = 0; i < ranking.timed; i++) {
        const struct entry_result *entry = ranking.entries[i];
        if (is_users(entry) ? !is_a_further_grouping(duel, ranking, i)
                            : i == 0 && entry != lesson.tuned_in_vain) {
            feature(&lesson, entry, ROLE_OTHER, arena);
        }
    }
    if (lesson.entries.count == 1 && ranking.timed > 1) {
        feature(&lesson, ranking.entries[ranking.entries[0] == lesson.entries.items->entry],
                ROLE_OTHER, arena);
    }
    return lesson;
}

lesson_list find_lessons(const struct results *results, struct arena *arena) {
    lesson_list lessons = {0};
    text_list patterns = {0};
    size_t users = 0;
    FOR_EACH(duel, results->duels) {
        if (count_timed_entries(duel) > 0 &&
            add_if_new(arena, &patterns, duel->pattern) == lessons.count) {
            struct lesson lesson = lesson_of(choose_duel(results, duel), arena);
            size_t place = races_a_users_entry(lesson.duel) ? users++ : lessons.count;
            LIST_APPEND(arena, lessons);
            memmove(&lessons.items[place + 1], &lessons.items[place],
                    (lessons.count - 1 - place) * sizeof lesson);
            lessons.items[place] = lesson;
        }
    }
    return lessons;
}

const struct entry_result *entry_in_role(const struct lesson *lesson, enum lesson_role role) {
    FOR_EACH(featured, lesson->entries) {
        if (featured->role == role) {
            return featured->entry;
        }
    }
    return NULL;
}
