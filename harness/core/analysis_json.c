#include "analysis_json.h"

#include "duel_json.h"
#include "hot_lines.h"
#include "picture_json.h"

#include <math.h>

enum { SMALLEST_CURVE_BYTES = 4096, POINTS_PER_DOUBLING = 4 };

static json_t *level_name(const struct cache_shape *shape) {
    return json_sprintf("L%u", shape->level);
}

json_t *geometry_to_json(const struct geometry *geometry) {
    json_t *levels = json_array();
    for (size_t i = 0; i < geometry->level_count; i++) {
        const struct cache_shape *shape = &geometry->levels[i];
        json_array_append_new(
            levels, json_pack("{sosososososb}", "name", level_name(shape), "bytes",
                              count_or_null(shape_bytes(shape)), "sets", count_or_null(shape->sets),
                              "ways", count_or_null(shape->ways), "line_bytes",
                              count_or_null(shape->line_bytes), "assumed", shape->assumed));
    }
    const struct cache_shape *tlb = &geometry->tlb;
    return json_pack("{sos{sosososb}}", "levels", levels, "tlb", "entries",
                     count_or_null(shape_lines(tlb)), "ways", count_or_null(tlb->ways),
                     "page_bytes", count_or_null(tlb->line_bytes), "assumed", tlb->assumed);
}

static json_t *per_frame(const struct profile *profile, uint64_t total) {
    return figure_or_null((double)total / (double)profile->frames);
}

static json_t *misses_to_json(const struct profile *profile, uint64_t misses, double items) {
    return json_pack("{soso}", "misses_per_frame", per_frame(profile, misses), "misses_per_item",
                     figure_or_null((double)misses / (double)profile->frames / items));
}

static json_t *levels_to_json(const struct profile *profile, const struct geometry *geometry,
                              double items) {
    json_t *levels = json_array();
    for (size_t i = 0; i < geometry->level_count; i++) {
        const struct level_tally *tally = &profile->levels[i];
        json_t *level = json_pack("{so}", "name", level_name(&geometry->levels[i]));
        json_t *misses = misses_to_json(profile, tally->misses, items);
        json_object_update(level, misses);
        json_decref(misses);
        put(level, "streamed", per_frame(profile, tally->by_pattern[STREAMED]));
        put(level, "scattered", per_frame(profile, tally->misses - tally->by_pattern[STREAMED]));
        put(level, "software_prefetched", per_frame(profile, tally->by_pattern[PREFETCHED]));
        put(level, "compulsory", per_frame(profile, tally->by_cause[COMPULSORY]));
        put(level, "capacity", per_frame(profile, tally->by_cause[CAPACITY]));
        put(level, "conflict", per_frame(profile, tally->by_cause[CONFLICT]));
        json_array_append_new(levels, level);
    }
    return levels;
}

/* Leaves out the points inside a level stretch, and ends where only first uses are left. */
static json_t *curve_to_json(const struct profile *profile, size_t line_bytes) {
    json_t *sizes = json_array();
    json_t *misses = json_array();
    size_t lines = size_max(SMALLEST_CURVE_BYTES / line_bytes, (size_t)4 * REUSE_SLACK);
    uint64_t kept = UINT64_MAX;
    for (uint64_t here = curve_misses_at(&profile->curve, lines);;) {
        size_t octave = (size_t)1 << (63 - __builtin_clzll(lines));
        size_t larger = lines + octave / POINTS_PER_DOUBLING;
        uint64_t next = curve_misses_at(&profile->curve, larger);
        bool last = here == profile->curve.first_uses;
        if (last || next < kept - kept / 50) {
            json_array_append_new(sizes, count_or_null(lines * line_bytes));
            json_array_append_new(misses, per_frame(profile, here));
            kept = here;
        }
        if (last) {
            return json_pack("{soso}", "bytes", sizes, "misses_per_frame", misses);
        }
        lines = larger;
        here = next;
    }
}

static json_t *by_level(const struct profile *profile, const uint64_t *misses, size_t levels) {
    json_t *array = json_array();
    for (size_t i = 0; i < levels; i++) {
        json_array_append_new(array, per_frame(profile, misses[i]));
    }
    return array;
}

static json_t *phases_to_json(const struct profile *profile, size_t levels) {
    json_t *phases = json_array();
    for (size_t i = 0; i < profile->phase_count; i++) {
        const struct phase_tally *phase = &profile->phases[i];
        if (phase->accesses > 0) {
            json_array_append_new(phases,
                                  json_pack("{sssoso}", "name", phase->name, "accesses_per_frame",
                                            per_frame(profile, phase->accesses), "misses_per_frame",
                                            by_level(profile, phase->misses, levels)));
        }
    }
    return phases;
}

static json_t *lines_to_json(const struct profile *profile, const struct traced_library *library,
                             size_t level_count) {
    struct hot_line hot[HOT_LINE_LIMIT];
    size_t count = find_hot_lines(profile, library, hot);
    json_t *lines = json_array();
    for (size_t i = 0; i < count; i++) {
        const struct source_place *place = &hot[i].place;
        json_t *caller = place->caller_file
                             ? json_pack("{soso}", "file", text_or_null(place->caller_file), "line",
                                         count_or_null((size_t)place->caller_line))
                             : json_null();
        json_array_append_new(lines, json_pack("{sososososo}", "file", text_or_null(place->file),
                                               "line", count_or_null((size_t)place->line),
                                               "function", text_or_null(place->function),
                                               "inlined_at", caller, "misses_per_frame",
                                               by_level(profile, hot[i].misses, level_count)));
    }
    return lines;
}

/* Whether the few lines that are not traced could move the misses of the innermost cache by 10%: in
 * a frame that touches little more than that holds, or where the curve is steep at its size. */
static bool hangs_on_few_lines(const struct profile *profile, size_t lines) {
    uint64_t step = curve_misses_at(&profile->curve, lines - lines / 8) -
                    curve_misses_at(&profile->curve, lines + lines / 8);
    return profile->touched_lines < 4 * lines * profile->frames ||
           step > profile->levels[0].misses / 2;
}

static json_t *unseen_to_json(const struct cd_variant *variant, const struct findings *findings,
                              const struct geometry *geometry) {
    json_t *unseen = json_array();
    if (variant->untraced) {
        json_array_append_new(unseen, text_or_null(variant->untraced));
    }
    for (size_t i = 0; i < findings->unseen_count; i++) {
        json_array_append_new(unseen, text_or_null(findings->unseen[i]));
    }
    if (hangs_on_few_lines(&findings->profile, shape_lines(&geometry->levels[0]))) {
        json_array_append_new(
            unseen,
            json_string("the stack and the harness's data, which matter this near the size of L1"));
    }
    return unseen;
}

static json_t *findings_to_json(const struct cd_variant *variant, const struct findings *findings,
                                const struct analyst *analyst, double items_per_frame) {
    const struct profile *profile = &findings->profile;
    const struct geometry *geometry = &analyst->geometry;
    size_t line_bytes = geometry->levels[0].line_bytes;
    json_t *unseen = unseen_to_json(variant, findings, geometry);
    json_t *cache =
        json_pack("{sbsbsosb}", "simulated", true, "partial", json_array_size(unseen) > 0, "unseen",
                  unseen, "repeatable",
                  !findings->touched_strays && !variant->allocates_elsewhere && !variant->untraced);
    put(cache, "frames", count_or_null(profile->frames));
    put(cache, "warm_up_frames", count_or_null(findings->warm_up_frames));
    put(cache, "accesses_per_frame", per_frame(profile, profile->accesses));
    put(cache, "levels", levels_to_json(profile, geometry, items_per_frame));
    put(cache, "tlb", misses_to_json(profile, profile->tlb_misses, items_per_frame));
    put(cache, "fetched_bytes_per_frame", per_frame(profile, profile->visits * line_bytes));
    put(cache, "line_utilization",
        figure_or_null((double)profile->used_bytes / (double)(profile->visits * line_bytes)));
    put(cache, "written_share",
        figure_or_null(fmin(1, (double)findings->last_frame_writes /
                                   (double)size_max(findings->last_frame_visits, 1))));
    put(cache, "touched_bytes_per_frame", per_frame(profile, profile->touched_lines * line_bytes));
    put(cache, "working_set_bytes", count_or_null(profile_working_set_lines(profile) * line_bytes));
    put(cache, "curve", curve_to_json(profile, line_bytes));
    put(cache, "phases", phases_to_json(profile, geometry->level_count));
    const struct traced_library *library = traced_library_of(&analyst->code, variant);
    put(cache, "lines",
        library->lines ? lines_to_json(profile, library, geometry->level_count) : json_null());
    put(cache, "picture", picture_to_json(profile, line_bytes));

    json_t *unmeasured = json_object();
    if (!library->lines) {
        put(unmeasured, "lines", text_or_null(library->no_lines.message));
    }
    if (profile->picture.bytes == 0) {
        put(unmeasured, "picture", json_string("it holds no memory"));
    }
    put(cache, "unmeasured", unmeasured);
    return cache;
}

json_t *analyzed_duel_to_json(struct duel *duel, const struct analysis *analyses,
                              const struct analyst *analyst) {
    for (size_t i = 0; i < duel->count; i++) {
        const struct outcome *outcome = &analyses[i].outcome;
        if (outcome->status == STATUS_FAILED) {
            entry_fail(&duel->entries[i], &duel->trial, "analyze", outcome->reason.message);
        } else if (outcome->status != STATUS_OK && duel->entries[i].status == STATUS_OK) {
            entry_drop(&duel->entries[i], STATUS_SKIPPED, "%s", outcome->reason.message);
        }
    }
    json_t *object = duel_to_json(duel, analyst->rig, "analyze");
    put(object, "clock", json_null());
    put(object, "cache_model", geometry_to_json(&analyst->geometry));
    for (size_t i = 0; i < duel->count; i++) {
        json_t *entry = json_array_get(json_object_get(object, "entries"), i);
        if (duel->entries[i].status == STATUS_OK) {
            put(entry, "cache",
                findings_to_json(duel->entries[i].variant, &analyses[i].findings, analyst,
                                 trial_items_per_frame(&duel->trial)));
            json_object_del(json_object_get(entry, "unmeasured"), "cache");
        }
    }
    return object;
}
