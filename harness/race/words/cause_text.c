#include "race/words/cause_text.h"

#include "race/judge/lesson.h"
#include "race/judge/verdict.h"
#include "race/words/verdict_text.h"

#include <math.h>

enum { MOST_LINES = 2 };
#define LEAST_SHARE 0.1

struct site_misses {
    struct call_site site;
    double misses;
};

static int most_first(const void *left, const void *right) {
    const struct site_misses *a = left;
    const struct site_misses *b = right;
    if (a->misses != b->misses) {
        return a->misses < b->misses ? 1 : -1;
    }
    return (a->site.line > b->site.line) - (a->site.line < b->site.line);
}

static bool is_in_the_caches(enum cause_kind kind) {
    return kind >= CAUSE_SCATTERED_MISSES && kind <= CAUSE_MORE_BYTES;
}

/* The worst first. Empty unless the cause is in the caches. Code from a header is charged to the
 * variant's own line that called it. */
static blamed_line_list blame_lines(const struct explanation *why, struct arena *arena) {
    blamed_line_list blamed = {0};
    if (!is_in_the_caches(why->main.kind)) {
        return blamed;
    }
    const struct cache_result *cache = why->slower->cache;
    const struct level_misses *level = &cache->levels.items[why->main.level];
    LIST_OF(struct site_misses) sites = {0};
    FOR_EACH(line, cache->lines) {
        struct call_site site =
            line->inlined_at.file ? line->inlined_at
                                  : (struct call_site){line->file, line->line, .text = line->text};
        struct site_misses *same = NULL;
        FOR_EACH(other, sites) {
            same = other->site.line == site.line && text_equal(other->site.file, site.file) ? other
                                                                                            : same;
        }
        if (site.file && why->main.level < line->misses_per_frame.count) {
            same = same ? same : LIST_APPEND(arena, sites);
            same->site = site;
            same->misses += line->misses_per_frame.items[why->main.level];
        }
    }
    LIST_SORT(sites, most_first);
    FOR_EACH(worst, sites) {
        double share = worst->misses / level->misses_per_frame;
        if (share >= LEAST_SHARE && blamed.count < MOST_LINES) {
            struct sentence place = {{0}};
            struct sentence words = {{0}};
            SAY(&place, "%s:%zu", worst->site.file, worst->site.line);
            SAY(&words, "%s of %s's %s misses", percent_or_dash(share).text, why->slower->label,
                text_or(level->name, "cache"));
            *LIST_APPEND(arena, blamed) = (struct blamed_line){arena_text(arena, place.text),
                                                               arena_text(arena, worst->site.text),
                                                               arena_text(arena, words.text)};
        }
    }
    return blamed;
}

/* Past this, the smaller of two counts is as good as none. */
#define OVERWHELMING_RATIO 25
#define SAME_AMOUNT_RATIO 1.2

static double amount_of(struct cause cause, const struct cache_result *cache) {
    const struct level_misses *level = &cache->levels.items[cause.level];
    switch (cause.kind) {
    case CAUSE_CHAINED_MISSES:
        return level->chained;
    case CAUSE_UNUSED_BYTES:
        return cache->fetched_bytes_per_frame;
    case CAUSE_MORE_BYTES:
        return level->misses_per_frame;
    case CAUSE_ATOMICS:
        return cache->atomics_per_frame;
    default:
        return awaited_misses(level);
    }
}

/* Of whatever the cause counts, in a frame. */
static struct event_counts amounts_of(struct cause cause, const struct explanation *why) {
    if (cause.kind == CAUSE_MORE_WORK) {
        return (struct event_counts){(double)why->slower->least_accesses_per_frame,
                                     why->faster->cache->accesses_per_frame};
    }
    if (cause.kind == CAUSE_INSTRUCTIONS || cause.kind == CAUSE_MISPREDICTIONS) {
        return count_events(why->slower, why->faster,
                            cause.kind == CAUSE_INSTRUCTIONS ? COUNTER_INSTRUCTIONS
                                                             : COUNTER_BRANCH_MISSES);
    }
    return (struct event_counts){amount_of(cause, why->slower->cache),
                                 amount_of(cause, why->faster->cache)};
}

/* Where the misses of the cause's level go. */
static const char *source_of(struct cause cause, const struct explanation *why) {
    const struct cache_result *cache = why->faster->cache;
    return cause.level + 1 < cache->levels.count
               ? text_or(cache->levels.items[cause.level + 1].name, "the next cache")
               : "memory";
}

static struct word brief_of(struct cause cause, const struct explanation *why, bool of_faster) {
    static const struct {
        const char *things;
        bool can_vanish;
    } words[CAUSE_KIND_COUNT] = {
        [CAUSE_SCATTERED_MISSES] = {"scattered cache misses", true},
        [CAUSE_CHAINED_MISSES] = {"chained cache misses", true},
        [CAUSE_UNUSED_BYTES] = {"bytes fetched"},
        [CAUSE_MORE_BYTES] = {"cache lines moved"},
        [CAUSE_MISPREDICTIONS] = {"branch mispredictions", true},
        [CAUSE_INSTRUCTIONS] = {"instructions"},
        [CAUSE_ATOMICS] = {"locks and atomics", true},
    };
    if (cause.kind == CAUSE_UNKNOWN) {
        return word_from(NULL);
    }
    if (cause.kind == CAUSE_MORE_WORK) {
        return word_from(of_faster ? "far less work" : "far more work");
    }
    if (cause.kind == CAUSE_LIBRARY_CODE) {
        return word_from(of_faster ? "less time in library code" : "more time in library code");
    }
    if (cause.kind == CAUSE_NO_PREFETCHING) {
        return word_from(of_faster ? "software prefetching" : "no software prefetching");
    }
    struct event_counts amounts = amounts_of(cause, why);
    double ratio = amounts.slower / amounts.faster;
    const char *things = words[cause.kind].things;
    if (!isfinite(ratio) || (ratio > OVERWHELMING_RATIO && words[cause.kind].can_vanish)) {
        return format_word("%s %s", of_faster ? "almost no" : "far more", things);
    }
    const char *waste = of_faster ? ", with less waste" : ", many unused";
    return format_word("%s %s %s%s", format_factor(ratio).text, of_faster ? "fewer" : "more",
                       things, cause.kind == CAUSE_UNUSED_BYTES ? waste : "");
}

struct word cause_in_brief(const struct explanation *why, const struct entry_result *subject) {
    return brief_of(why->main, why, subject == why->faster);
}

static struct word per_item(const struct duel_result *duel, double count) {
    double each = count / (duel->items_per_frame > 0 ? duel->items_per_frame : duel_size(duel));
    return each > 0 && each < 0.001 ? word_from("under 0.001")
           : each > 0               ? format_figure(each)
                                    : word_from("none");
}

static void say_chain(struct sentence *sentence, const struct explanation *why) {
    size_t level = why->main.level;
    double misses = why->slower->cache->levels.items[level].misses_per_frame /
                    why->faster->cache->levels.items[level].misses_per_frame;
    if (misses < 1 / SAME_AMOUNT_RATIO) {
        SAY(sentence, "%s has only %s of the cache misses, but each waits for the last",
            why->slower->label, percent_or_dash(misses).text);
    } else {
        SAY(sentence, "each cache miss of %s waits for the last", why->slower->label);
    }
    SAY(sentence, ", as it follows a chain of pointers. Such misses that reach %s",
        source_of(why->main, why));
}

static void say_instructions(struct sentence *sentence, const struct explanation *why) {
    double bytes =
        why->slower->cache->fetched_bytes_per_frame / why->faster->cache->fetched_bytes_per_frame;
    SAY(sentence, "%s. Instructions",
        fmax(bytes, 1 / bytes) < SAME_AMOUNT_RATIO
            ? "it goes through the same bytes in fewer instructions"
            : "it runs fewer instructions");
}

/* The cause, and then the name of the figure that shows it. */
static void say_cause(struct sentence *sentence, const struct explanation *why) {
    const char *slower = why->slower->label;
    const char *source = source_of(why->main, why);
    switch (why->main.kind) {
    case CAUSE_SCATTERED_MISSES:
        SAY(sentence, "%s waits for scattered cache misses that reach %s. Such misses", slower,
            source);
        break;
    case CAUSE_CHAINED_MISSES:
        say_chain(sentence, why);
        break;
    case CAUSE_NO_PREFETCHING:
        SAY(sentence,
            "it prefetches the scattered data that %s waits for. Scattered misses that reach %s "
            "without a prefetch",
            slower, source);
        break;
    case CAUSE_UNUSED_BYTES:
        SAY(sentence,
            "%s fetches bytes that it does not use: it uses %s of each cache line, against %s. "
            "Bytes fetched",
            slower, percent_or_dash(why->slower->cache->line_utilization).text,
            percent_or_dash(why->faster->cache->line_utilization).text);
        break;
    case CAUSE_MORE_BYTES:
        SAY(sentence, "it moves less data. Cache lines from %s", source);
        break;
    case CAUSE_MISPREDICTIONS:
        SAY(sentence, "%s has branches that are hard to predict. Branch mispredictions", slower);
        break;
    case CAUSE_ATOMICS:
        SAY(sentence, "%s spends more on locks and atomics. Atomic instructions", slower);
        break;
    case CAUSE_MORE_WORK:
        SAY(sentence, "it does far less work. Memory accesses");
        break;
    default:
        say_instructions(sentence, why);
    }
}

static void say_doubt(struct sentence *sentence, const struct explanation *why) {
    const struct entry_result *lacking = why->slower;
    SAY(sentence, ". The cause cannot be told: ");
    if (why->doubt == DOUBT_NOT_ANALYZED) {
        lacking = entry_was_analyzed(lacking) ? why->faster : lacking;
        SAY(sentence, "%s was not simulated (%s).", lacking->label,
            text_or(lacking->unmeasured.cache, "its analysis is incomplete"));
    } else if (why->doubt == DOUBT_NOT_COUNTED) {
        lacking = lacking->cache->instructions_per_frame > 0 ? why->faster : lacking;
        SAY(sentence, "cache misses do not explain it, and instructions were not counted (%s).",
            text_or(lacking->cache->unmeasured.instructions,
                    "the analysis is of an older release"));
    } else {
        SAY(sentence, "cache misses, instructions and branch mispredictions differ too little to "
                      "explain it.");
    }
}

struct cause_text describe_cause(const struct duel_result *duel, const struct explanation *why,
                                 struct arena *arena) {
    struct cause_text text = {why->slower->label, why->faster->label};
    struct sentence sentence = {{0}};
    if (duel->clock == NOT_TIMED) {
        SAY(&sentence, "%s should be faster than %s", text.faster, text.slower);
    } else {
        SAY(&sentence, "%s is %s faster than %s", text.faster,
            format_factor(speedup_over(duel, why->faster, why->slower).estimate).text, text.slower);
    }
    if (why->doubt != DOUBT_NONE) {
        say_doubt(&sentence, why);
    } else if (why->main.kind == CAUSE_LIBRARY_CODE) {
        SAY(&sentence, " because %s spends %s of its time in %s (measured).", text.slower,
            percent_or_dash(why->slower->cache->library_share).text, why->slower->cache->library);
    } else {
        struct event_counts amounts = amounts_of(why->main, why);
        SAY(&sentence, " because ");
        say_cause(&sentence, why);
        SAY(&sentence, ", per %s: %s%s for %s, %s for %s (%s).", item_word(duel),
            why->main.kind == CAUSE_MORE_WORK ? "at least " : "",
            per_item(duel, amounts.slower).text, text.slower, per_item(duel, amounts.faster).text,
            text.faster, amounts.measured ? "measured" : "simulated");
        text.lines = blame_lines(why, arena);
    }
    if (why->second.kind != CAUSE_UNKNOWN) {
        SAY(&sentence, " %s also has %s.", text.faster, brief_of(why->second, why, true).text);
    }
    text.sentence = arena_text(arena, sentence.text);
    return text;
}

struct cause_gatherer {
    const struct probe_result *probe;
    const struct duel_result *duel;
    struct arena *arena;
    LIST_OF(struct explanation) gaps;
};

/* Either may be NULL, or be the faster. */
static void add_pair(struct cause_gatherer *gatherer, const struct entry_result *a,
                     const struct entry_result *b) {
    const struct duel_result *duel = gatherer->duel;
    if (!a || !b) {
        return;
    }
    const struct entry_result *slower = is_behind(gatherer->probe, duel, a, b) ? a : b;
    const struct entry_result *faster = slower == a ? b : a;
    bool is_new = is_behind(gatherer->probe, duel, slower, faster);
    FOR_EACH(gap, gatherer->gaps) {
        is_new &= gap->slower != slower || gap->faster != faster;
    }
    if (is_new) {
        *LIST_APPEND(gatherer->arena, gatherer->gaps) =
            explain_gap(gatherer->probe, duel, slower, faster);
    }
}

static void gather_gaps(struct cause_gatherer *gatherer) {
    const struct duel_result *duel = gatherer->duel;
    struct ranking ranking = rank_entries(duel, gatherer->arena);
    const struct entry_result *fastest = ranking.timed > 1 ? ranking.entries[0] : NULL;
    const struct entry_result *cure = entry_labelled(duel, duel->about.cure);
    FOR_EACH(entry, duel->entries) {
        add_pair(gatherer, is_users(entry) ? entry : NULL, fastest);
    }
    add_pair(gatherer, entry_labelled(duel, duel->about.plain), cure);
    add_pair(gatherer, cure, fastest);
    add_pair(gatherer, fastest ? ranking.entries[1] : NULL, fastest);
    FOR_EACH(entry, duel->entries) {
        add_pair(gatherer, baseline_of(duel), entry);
    }
}

static bool has_same_reason(const struct explanation *a, const struct explanation *b) {
    return a->slower == b->slower && a->doubt == DOUBT_NONE && a->main.kind == b->main.kind &&
           a->main.level == b->main.level;
}

static bool repeats_a_reason(const struct cause_gatherer *gatherer, const struct explanation *gap) {
    bool repeats = false;
    for (const struct explanation *earlier = gatherer->gaps.items; earlier < gap; earlier++) {
        repeats |= has_same_reason(earlier, gap);
    }
    return repeats;
}

/* Names the later entries that beat the same one for the same reason. */
static const char *extend_to_others(const struct cause_gatherer *gatherer,
                                    const struct explanation *gap, const char *text) {
    const struct duel_result *duel = gatherer->duel;
    text_list others = {0};
    FOR_EACH(later, gatherer->gaps) {
        if (later > gap && has_same_reason(gap, later)) {
            struct sentence other = {{0}};
            SAY(&other, "%s", later->faster->label);
            if (duel->clock != NOT_TIMED) {
                SAY(&other, " (%s)",
                    format_factor(speedup_over(duel, later->faster, later->slower).estimate).text);
            }
            *LIST_APPEND(gatherer->arena, others) = arena_text(gatherer->arena, other.text);
        }
    }
    if (others.count == 0) {
        return text;
    }
    struct sentence sentence = {{0}};
    SAY(&sentence, "%s For the same reason, %s %s ", text, gap->slower->label,
        duel->clock == NOT_TIMED ? "should lose to" : "loses to");
    say_list(&sentence, &others, " and ");
    SAY(&sentence, ".");
    return arena_text(gatherer->arena, sentence.text);
}

cause_text_list describe_causes(const struct probe_result *probe, const struct duel_result *duel,
                                struct arena *arena) {
    struct cause_gatherer gatherer = {probe, duel, arena};
    cause_text_list causes = {0};
    if (duel->cache_model) {
        gather_gaps(&gatherer);
    }
    FOR_EACH(gap, gatherer.gaps) {
        if (!repeats_a_reason(&gatherer, gap)) {
            struct cause_text text = describe_cause(duel, gap, arena);
            text.sentence = extend_to_others(&gatherer, gap, text.sentence);
            *LIST_APPEND(arena, causes) = text;
        }
    }
    return causes;
}
