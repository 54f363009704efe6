#include "profile/frame_words.h"

#include "base/statistics.h"
#include "base/storage.h"
#include "cache/costs.h"
#include "present/sentence.h"
#include "profile/merged_calls.h"
#include "profile/words.h"

#include <math.h>

#define HEAVY_FACTOR 3.0
#define UNLIKE_FACTOR 2.0
/* A smaller spike is of no account, or is the machine's. */
#define LEAST_HEAVY_MISSES 1000.0
#define LEAST_HEAVY_SECONDS 2e-3
#define LITTLE_WAITING 0.16
#define MOSTLY_WAITING 0.75
enum { MOST_FRAMES_NAMED = 5, MOST_WINDOWS_NAMED = 8, MOST_CALLERS_NAMED = 3 };
/* One frame may not bring all that a later one uses into the last cache. */
enum { FRAMES_TO_FILL_CACHES = 16 };

/* NAN if none is known. Of two frames, the lighter is the typical one. */
static double typical_of(const number_list *values) {
    double *known = must_allocate(values->count + 1, sizeof *known);
    size_t count = 0;
    FOR_EACH(value, *values) {
        known[count] = *value;
        count += *value >= 0;
    }
    qsort(known, count, sizeof *known, compare_doubles);
    double typical = count > 0 ? known[(count - 1) / 2] : NAN;
    free(known);
    return typical;
}

static double heavy_from(const number_list *values, double least_spike) {
    double typical = typical_of(values);
    return fmax(HEAVY_FACTOR * typical, typical + least_spike);
}

double least_heavy_misses(const struct frame_series *series) {
    return heavy_from(&series->misses, LEAST_HEAVY_MISSES);
}

bool leaves_out_heavy_frames(const struct profile_result *profile) {
    double least = HEAVY_FACTOR * fmax(profile->time.cpu_seconds, profile->time.traced_seconds);
    double heavy = 0, all = 0;
    FOR_EACH(seconds, profile->series.cpu_seconds) {
        heavy += *seconds >= least ? *seconds : 0;
        all += *seconds > 0 ? *seconds : 0;
    }
    return heavy > fmax(LITTLE_WAITING * all, LEAST_HEAVY_SECONDS);
}

/* Small spikes matter too, if together they take much of the time. */
double least_heavy_seconds(const struct profile_result *profile) {
    return heavy_from(&profile->series.cpu_seconds,
                      leaves_out_heavy_frames(profile) ? 0 : LEAST_HEAVY_SECONDS);
}

struct sentence name_counted_frames(const struct profile_result *profile) {
    struct frame_window whole = {profile->first_frame, profile->first_frame + profile->frames - 1};
    const struct frame_window *windows =
        profile->windows.count > 0 ? profile->windows.items : &whole;
    size_t count = size_max(profile->windows.count, 1);
    struct sentence words = {{0}};
    SAY(&words, profile->frames == 1 ? "frame" : "frames");
    for (size_t i = 0; i < size_min(count, MOST_WINDOWS_NAMED); i++) {
        SAY(&words, "%s %zu", i == 0 ? "" : i + 1 < count ? "," : " and", windows[i].first);
        if (windows[i].last > windows[i].first) {
            SAY(&words, " to %zu", windows[i].last);
        }
    }
    SAY(&words, "%s", count > MOST_WINDOWS_NAMED ? " and more" : "");
    return words;
}

/* --- Time. */

static void say_frame_time(struct sentence *words, const struct measured_time *time) {
    bool differs = fabs(time->seconds / time->cpu_seconds - 1) > 0.2;
    SAY(words, "A frame takes %s", format_duration(time->seconds).text);
    if (differs) {
        SAY(words, ", with %s of CPU time", format_duration(time->cpu_seconds).text);
    }
    SAY(words, " (measured: the median of %s that %s not traced).",
        time->frames == 1 ? "1 frame"
                          : format_word("%s frames", format_count((double)time->frames).text).text,
        time->frames == 1 ? "was" : "were");
}

static void say_time_of_traced_frames(struct sentence *words, const struct measured_time *time) {
    bool is_estimated = time->extra_seconds > 0;
    double ratio = time->traced_seconds / time->cpu_seconds;
    if (is_estimated || ratio > UNLIKE_FACTOR || ratio < 1 / UNLIKE_FACTOR) {
        SAY(words, " A traced frame takes roughly %s (%s). Waiting and gains are shares of that.",
            format_duration(time->traced_seconds).text,
            is_estimated ? "estimated, since it has work that the others lack"
                         : "measured on the frames around it");
    }
}

struct sentence describe_waiting(const struct profile_result *profile) {
    const struct measured_time *time = &profile->time;
    struct sentence words = {{0}};
    if (time->frames > 0) {
        say_frame_time(&words, time);
    }
    say_time_of_traced_frames(&words, time);
    double most = ceil(time->most_memory_share * 20) / 20;
    if (time->memory_share > MOSTLY_WAITING) {
        SAY(&words, " Most of the CPU time goes to waiting for memory (estimated).");
    } else if (most > LITTLE_WAITING) {
        SAY(&words, " Roughly %s of the CPU time goes to waiting for memory%s (estimated).",
            format_share(time->memory_share < 0.1 ? time->memory_share
                                                  : round(time->memory_share * 20) / 20)
                .text,
            most - time->memory_share > 0.1 && most < 1
                ? format_word(", and at most %s", format_share(most).text).text
            : most - time->memory_share > 0.1 ? ", but it may be far more"
                                              : "");
    } else if (most >= 0 && leaves_out_heavy_frames(profile)) {
        SAY(&words, " Much of the CPU time goes to heavy frames that were not traced, so this "
                    "profile cannot say how much there is to gain.");
    } else if (most >= 0) {
        SAY(&words,
            " At most %s of the CPU time goes to waiting for memory (estimated), so there is "
            "little to gain from the layout of the data%s.",
            format_share(fmax(most, 0.05)).text,
            profile->untraced.time_share > LITTLE_WAITING ? " in the code that is traced" : "");
    } else if (time->unmeasured) {
        SAY(&words,
            "No time was measured, because %s. The misses would take about %s%s (estimated). ",
            time->unmeasured, format_duration(total_miss_cost(&profile->traffic) * 1e-9).text,
            profile->frames ? " in each frame" : "");
        SAY(&words, profile->frames ? "To measure the time, leave some frames out with --frames."
                                    : "To measure the time, mark frames with CD_FRAME or "
                                      "--frame-function.");
    }
    return words;
}

/* --- Heavy frames. */

/* Names the heaviest few, from the heaviest. Returns its index, or SIZE_MAX if there is none. */
static size_t say_heavy(struct sentence *words, const struct frame_series *series,
                        const number_list *values, double least, struct word (*format)(double)) {
    double typical = typical_of(values);
    size_t heaviest[MOST_FRAMES_NAMED + 1], count = 0;
    for (size_t i = 0; i < size_min(values->count, series->frames.count); i++) {
        if (values->items[i] >= least) {
            size_t at = size_min(count++, MOST_FRAMES_NAMED);
            for (; at > 0 && values->items[heaviest[at - 1]] < values->items[i]; at--) {
                heaviest[at] = heaviest[at - 1];
            }
            heaviest[at] = i;
        }
    }
    for (size_t i = 0; i < size_min(count, MOST_FRAMES_NAMED); i++) {
        SAY(words, "%s frame %zu has %s", i == 0 ? "" : ",", series->frames.items[heaviest[i]],
            format(values->items[heaviest[i]]).text);
        if (i == 0 && typical > 0) {
            SAY(words, " (%.0f times the median of %s)", values->items[*heaviest] / typical,
                format(typical).text);
        }
    }
    if (count > MOST_FRAMES_NAMED) {
        SAY(words, " and %s more", format_count((double)(count - MOST_FRAMES_NAMED)).text);
    }
    SAY(words, ".");
    return count > 0 ? *heaviest : SIZE_MAX;
}

static const struct call *callee_with_most_misses(const struct call *caller) {
    const struct call *found = NULL;
    FOR_EACH(callee, caller->callees) {
        found = !found || *callee->misses > *found->misses ? callee : found;
    }
    return found;
}

/* Follows the calls for as long as one function has much of the misses. */
static void say_main_calls(struct sentence *words, const struct profile_result *frame,
                           struct arena *arena) {
    double all = count_at(&frame->traffic.misses, 0);
    struct call root = merge_calls(frame, arena);
    LIST_OF(const struct call *) path = {0};
    for (const struct call *call = &root;
         (call = callee_with_most_misses(call)) && *call->misses > all / 3;) {
        *LIST_APPEND(arena, path) = call;
    }
    if (path.count == 0) {
        return;
    }
    const struct call *innermost = path.items[path.count - 1];
    SAY(words, " Of the misses of frame %zu, %s are in %s() and what it calls.", frame->first_frame,
        format_share(*innermost->misses / all).text, text_or(innermost->place.function, "?"));
    for (size_t i = 1; i < size_min(path.count, MOST_CALLERS_NAMED + 1); i++) {
        const struct source_line *place = path.items[path.count - i]->called_at;
        SAY(words, "%s by %s() at %s:%zu", i == 1 ? " It is called" : ", called",
            text_or(place->function, "?"), text_or(place->file, "?"), place->line);
    }
    SAY(words, "%s", path.count > 1 ? "." : "");
}

text_list describe_heavy_frames(const struct profile_result *profile, struct arena *arena) {
    const struct frame_series *series = &profile->series;
    text_list sentences = {0};
    struct sentence words = {{0}};
    SAY(&words, "Heavy frames, by their %s misses:", level_name(profile, 0).text);
    if (say_heavy(&words, series, &series->misses, least_heavy_misses(series), format_amount) !=
        SIZE_MAX) {
        if (profile->worst_frame) {
            say_main_calls(&words, profile->worst_frame, arena);
        }
        *LIST_APPEND(arena, sentences) = arena_text(arena, words.text);
    }
    words = (struct sentence){"Heavy frames that were not traced, by their measured CPU time:"};
    size_t slowest = say_heavy(&words, series, &series->cpu_seconds, least_heavy_seconds(profile),
                               format_duration);
    if (slowest != SIZE_MAX) {
        size_t frame = series->frames.items[slowest];
        SAY(&words, " If the program repeats itself, trace frame %zu with --frames %zu-%zu.", frame,
            frame - size_min(frame - 1, FRAMES_TO_FILL_CACHES), frame);
        *LIST_APPEND(arena, sentences) = arena_text(arena, words.text);
    }
    return sentences;
}
