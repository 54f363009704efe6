#include "race/explain/cache_figures.h"

#include "base/kit.h"
#include "base/storage.h"
#include "cache/totals.h"
#include "race/catalog/traced_code.h"
#include "results/results.h"
#include "results/source_text.h"

#include <math.h>
#include <stdlib.h>

/* --- The source lines that miss most. */

enum { HOT_LINE_LIMIT = 5 };

struct hot_line {
    struct source_place place;
    uint64_t misses[LEVEL_LIMIT];
};

static bool is_same_line(const struct source_place *a, const struct source_place *b) {
    return a->line == b->line && a->caller_line == b->caller_line &&
           text_equal(path_basename(a->file), path_basename(b->file));
}

static uint64_t weight_of(const struct hot_line *line) {
    uint64_t weight = 0;
    for (size_t i = 0; i < LEVEL_LIMIT; i++) {
        weight += line->misses[i];
    }
    return weight;
}

static int heaviest_first(const void *left, const void *right) {
    const struct hot_line *a = left;
    const struct hot_line *b = right;
    if (weight_of(a) != weight_of(b)) {
        return weight_of(a) < weight_of(b) ? 1 : -1;
    }
    return a->place.line - b->place.line;
}

/* Most first, by their misses at all levels together. The library must have source lines. */
static size_t find_hot_lines(const struct miss_totals *totals, const struct traced_library *library,
                             struct hot_line hot[HOT_LINE_LIMIT]) {
    struct hot_line *lines = must_allocate(SITE_SLOTS, sizeof *lines);
    size_t count = 0;
    for (const struct site_tally *site = totals->sites; site < totals->sites + SITE_SLOTS; site++) {
        if (site->misses[0] == 0 ||
            !source_lines_find(library->lines, library->module.start_in_file + (uint64_t)site->site,
                               &lines[count].place)) {
            continue;
        }
        size_t index = 0;
        while (!is_same_line(&lines[index].place, &lines[count].place)) {
            index++;
        }
        count += index == count;
        for (size_t i = 0; i < LEVEL_LIMIT; i++) {
            lines[index].misses[i] += site->misses[i];
        }
    }
    qsort(lines, count, sizeof *lines, heaviest_first);
    count = size_min(count, HOT_LINE_LIMIT);
    memcpy(hot, lines, count * sizeof *hot);
    free(lines);
    return count;
}

/* Our own variants were compiled elsewhere, and the kit has their sources. */
static struct path find_source(const struct traced_library *library, const char *file) {
    static const char folder[] = "variants/";
    const char *ours = NULL;
    for (const char *at = file; !library->timed->file && (at = strstr(at, folder)); at++) {
        ours = at + strlen(folder);
    }
    struct path path = ours ? kit_path(KIT_VARIANT_SOURCES) : (struct path){{0}};
    SAY(&path, "%s%s", ours ? "/" : "", ours ? ours : file);
    return path;
}

/* With its text and its file's digest, unless the file has changed since the library was built. */
static struct call_site describe_source_line(const struct traced_library *library, const char *file,
                                             int line, struct arena *arena) {
    struct path path = find_source(library, file);
    struct source_text source = source_text_read(path.text);
    struct call_site site = {arena_text(arena, path_basename(file)), (size_t)line};
    /* Installing the kit puts its files in place after their build. */
    if ((library->timed->file ? file_status_time : file_change_time)(path.text) <= library->built) {
        site.source_digest = is_library_file(file) ? NULL : arena_text(arena, source.digest.text);
        site.text = source_statement_at(&source, site.line, arena);
    }
    source_text_free(&source);
    return site;
}

/* --- The picture of an entry's memory, as the rows of digits that results hold. */

/* From 0 for no fetch to 9 for as many as in the busiest cell. */
static text_list describe_bands(const struct picture *picture, struct arena *arena) {
    size_t most = 1;
    for (size_t band = 0; band < PICTURE_BANDS; band++) {
        for (size_t slice = 0; slice < PICTURE_SLICES; slice++) {
            most = size_max(most, picture->fetches[band][slice]);
        }
    }
    text_list bands = {0};
    for (size_t band = 0; band < PICTURE_BANDS; band++) {
        char *digits = arena_allocate(arena, picture_slices(picture) + 1, 1);
        for (size_t slice = 0; slice < picture_slices(picture); slice++) {
            digits[slice] =
                (char)('0' + divide_up((size_t)9 * picture->fetches[band][slice], most));
        }
        *LIST_APPEND(arena, bands) = digits;
    }
    return bands;
}

/* A hexadecimal digit for each four bytes, whose lowest bit is the first of them. */
static text_list describe_close_up(const struct picture *picture, size_t line_bytes,
                                   struct arena *arena) {
    text_list lines = {0};
    for (size_t line = 0; line < CLOSE_UP_LINES; line++) {
        char *digits = arena_allocate(arena, line_bytes / 4 + 1, 1);
        for (size_t i = 0; i < line_bytes / 4; i++) {
            digits[i] = "0123456789abcdef"[picture->close_up[line][i / 16] >> (i % 16 * 4) & 15];
        }
        *LIST_APPEND(arena, lines) = digits;
    }
    return lines;
}

/* NULL if the variant holds no memory. */
static const struct memory_picture *describe_picture(const struct miss_totals *totals,
                                                     size_t line_bytes, struct arena *arena) {
    const struct picture *picture = &totals->picture;
    if (picture->bytes == 0) {
        return NULL;
    }
    struct memory_picture described = {picture->bytes, describe_bands(picture, arena),
                                       describe_close_up(picture, line_bytes, arena)};
    double slice = (double)(UINT64_C(1) << picture->slice_shift);
    for (size_t i = 0; i < totals->phase_count; i++) {
        const struct phase_tally *phase = &totals->phases[i];
        if (phase->pictured_until > 0) {
            *LIST_APPEND(arena, described.phases) =
                (struct pictured_phase){arena_text(arena, phase->name.text),
                                        round_figure((double)phase->pictured_from / slice),
                                        round_figure((double)phase->pictured_until / slice)};
        }
    }
    return arena_copy(arena, &described, sizeof described);
}

/* --- Turns a traced run into results. */

enum { SMALLEST_CURVE_BYTES = 4096, POINTS_PER_DOUBLING = 4 };

static double per_frame(const struct miss_totals *totals, uint64_t total) {
    return round_figure((double)total / (double)totals->frames);
}

static double per_item(const struct miss_totals *totals, uint64_t total, double items_per_frame) {
    return round_figure((double)total / (double)totals->frames / items_per_frame);
}

static void add_levels(struct cache_result *cache, const struct miss_totals *totals,
                       const struct geometry *geometry, double items_per_frame,
                       struct arena *arena) {
    for (size_t i = 0; i < geometry->level_count; i++) {
        const struct level_tally *tally = &totals->levels[i];
        *LIST_APPEND(arena, cache->levels) = (struct level_misses){
            .name = arena_format(arena, "L%u", geometry->levels[i].level),
            .misses_per_frame = per_frame(totals, tally->misses),
            .misses_per_item = per_item(totals, tally->misses, items_per_frame),
            .streamed = per_frame(totals, tally->by_pattern[STREAMED]),
            .scattered = per_frame(totals, tally->misses - tally->by_pattern[STREAMED]),
            .software_prefetched = per_frame(totals, tally->by_pattern[PREFETCHED]),
            .chained = per_frame(totals, tally->by_pattern[CHAINED]),
            .compulsory = per_frame(totals, tally->by_cause[COMPULSORY]),
            .capacity = per_frame(totals, tally->by_cause[CAPACITY]),
            .conflict = per_frame(totals, tally->by_cause[CONFLICT]),
        };
    }
}

/* Leaves out the points inside a level stretch, and ends where only first uses are left. */
static struct miss_curve describe_curve(const struct miss_totals *totals, size_t line_bytes,
                                        struct arena *arena) {
    struct miss_curve curve = {0};
    size_t lines = size_max(SMALLEST_CURVE_BYTES / line_bytes, (size_t)4 * REUSE_SLACK);
    uint64_t kept = UINT64_MAX;
    for (uint64_t here = curve_misses_at(&totals->curve, lines);;) {
        size_t octave = (size_t)1 << (63 - __builtin_clzll(lines));
        size_t larger = lines + octave / POINTS_PER_DOUBLING;
        uint64_t next = curve_misses_at(&totals->curve, larger);
        bool last = here == totals->curve.first_uses;
        if (last || next < kept - kept / 50) {
            *LIST_APPEND(arena, curve.bytes) = lines * line_bytes;
            *LIST_APPEND(arena, curve.misses_per_frame) = per_frame(totals, here);
            kept = here;
        }
        if (last) {
            return curve;
        }
        lines = larger;
        here = next;
    }
}

static number_list by_level(const struct miss_totals *totals, const uint64_t *misses, size_t levels,
                            struct arena *arena) {
    number_list list = {0};
    for (size_t i = 0; i < levels; i++) {
        *LIST_APPEND(arena, list) = per_frame(totals, misses[i]);
    }
    return list;
}

static void add_phases(struct cache_result *cache, const struct miss_totals *totals,
                       struct arena *arena) {
    for (size_t i = 0; i < totals->phase_count; i++) {
        const struct phase_tally *phase = &totals->phases[i];
        if (phase->accesses > 0) {
            *LIST_APPEND(arena, cache->phases) = (struct phase_misses){
                arena_text(arena, phase->name.text), per_frame(totals, phase->accesses),
                by_level(totals, phase->misses, cache->levels.count, arena)};
        }
    }
}

static void add_lines(struct cache_result *cache, const struct miss_totals *totals,
                      const struct traced_library *library, struct arena *arena) {
    if (!library->lines) {
        cache->unmeasured.lines = arena_text(arena, library->no_lines.text);
        return;
    }
    struct hot_line hot[HOT_LINE_LIMIT];
    cache->lines.count = cache->lines.capacity = find_hot_lines(totals, library, hot);
    cache->lines.items = arena_allocate(arena, cache->lines.count, sizeof *cache->lines.items);
    for (size_t i = 0; i < cache->lines.count; i++) {
        const struct source_place *place = &hot[i].place;
        struct line_misses *line = &cache->lines.items[i];
        struct call_site own = describe_source_line(library, place->file, place->line, arena);
        *line = (struct line_misses){
            .file = own.file,
            .line = own.line,
            .source_digest = own.source_digest,
            .text = own.text,
            .function = arena_text(arena, place->function),
            .misses_per_frame = by_level(totals, hot[i].misses, cache->levels.count, arena),
        };
        if (place->caller_file) {
            line->inlined_at =
                describe_source_line(library, place->caller_file, place->caller_line, arena);
        }
    }
}

/* Whether the few lines that are not traced could move the misses of the innermost cache by 10%: in
 * a frame that touches little more than that holds, or where the curve is steep at its size. */
static bool hangs_on_few_lines(const struct miss_totals *totals, size_t lines) {
    uint64_t step = curve_misses_at(&totals->curve, lines - lines / 8) -
                    curve_misses_at(&totals->curve, lines + lines / 8);
    return totals->touched_lines < 4 * lines * totals->frames ||
           step > totals->levels[0].misses / 2;
}

static text_list list_unseen(const struct trace_summary *summary, const struct cd_variant *variant,
                             const struct geometry *geometry, struct arena *arena) {
    text_list unseen = {0};
    if (variant->untraced) {
        *LIST_APPEND(arena, unseen) =
            arena_text(arena, text_or(variant->untraced, "some of its code"));
    }
    if (hangs_on_few_lines(&summary->totals, shape_lines(&geometry->levels[0]))) {
        *LIST_APPEND(arena, unseen) =
            "the harness's own data, which matters this near the size of L1";
    }
    return unseen;
}

struct cache_result *describe_misses(const struct trace_summary *summary,
                                     const struct cd_variant *variant,
                                     const struct geometry *geometry, double items_per_frame,
                                     struct arena *arena) {
    const struct miss_totals *totals = &summary->totals;
    size_t line_bytes = geometry->levels[0].line_bytes;
    struct cache_result cache = {
        .simulated = true,
        .repeatable =
            !summary->touched_strays && !variant->allocates_elsewhere && !variant->untraced,
        .unseen = list_unseen(summary, variant, geometry, arena),
        .frames = totals->frames,
        .warm_up_frames = summary->warm_up_frames,
        .accesses_per_frame = per_frame(totals, totals->accesses),
        .instructions_per_frame = per_frame(totals, summary->counts.instructions),
        .mispredictions_per_frame = per_frame(totals, summary->counts.mispredictions),
        .atomics_per_frame = per_frame(totals, summary->counts.atomics),
        .library_share = NAN,
        .tlb = {per_frame(totals, totals->tlb_misses),
                per_item(totals, totals->tlb_misses, items_per_frame)},
        .fetched_bytes_per_frame = per_frame(totals, totals->visits * line_bytes),
        .line_utilization =
            round_figure((double)totals->used_bytes / (double)(totals->visits * line_bytes)),
        .written_share =
            round_figure((double)totals->written_visits / (double)size_max(totals->visits, 1)),
        .touched_bytes_per_frame = per_frame(totals, totals->touched_lines * line_bytes),
        .working_set_bytes = profile_working_set_lines(totals) * line_bytes,
        .curve = describe_curve(totals, line_bytes, arena),
        .picture = describe_picture(totals, line_bytes, arena),
    };
    cache.partial = cache.unseen.count > 0;
    cache.unmeasured.picture =
        cache.picture ? NULL : reason_plain_message(REASON_NOTHING_TO_PICTURE);
    add_levels(&cache, totals, geometry, items_per_frame, arena);
    add_phases(&cache, totals, arena);
    add_lines(&cache, totals, traced_library_of(variant), arena);
    return arena_copy(arena, &cache, sizeof cache);
}
