/* The tables for the records of cache_results.h. */
#include "results/format_tables.h"

static const struct field modelled_cache_fields[] = {
    FIELD(modelled_cache, name, text),        FIELD(modelled_cache, bytes, count),
    FIELD(modelled_cache, sets, count),       FIELD(modelled_cache, ways, count),
    FIELD(modelled_cache, line_bytes, count), FIELD(modelled_cache, assumed, flag),
};
static const struct type modelled_cache = {RECORD(modelled_cache, modelled_cache_fields)};

static const struct field modelled_tlb_fields[] = {
    FIELD(modelled_tlb, entries, count),
    FIELD(modelled_tlb, ways, count),
    FIELD(modelled_tlb, page_bytes, count),
    FIELD(modelled_tlb, assumed, flag),
};
static const struct type modelled_tlb = {RECORD(modelled_tlb, modelled_tlb_fields)};

static const struct field cache_model_fields[] = {
    FIELD(cache_model, levels, LIST(modelled_cache)),
    FIELD(cache_model, tlb, modelled_tlb),
};
const struct type cache_model_type = {RECORD(cache_model, cache_model_fields)};

static const struct field level_misses_fields[] = {
    FIELD(level_misses, name, text),
    FIELD(level_misses, misses_per_frame, figure),
    FIELD(level_misses, misses_per_item, figure),
    FIELD(level_misses, streamed, figure),
    FIELD(level_misses, scattered, figure),
    FIELD(level_misses, software_prefetched, figure),
    FIELD(level_misses, chained, figure),
    FIELD(level_misses, compulsory, figure),
    FIELD(level_misses, capacity, figure),
    FIELD(level_misses, conflict, figure),
};
static const struct type level_misses = {RECORD(level_misses, level_misses_fields)};

static const struct field tlb_misses_fields[] = {
    FIELD(tlb_misses, misses_per_frame, figure),
    FIELD(tlb_misses, misses_per_item, figure),
};
static const struct type tlb_misses = {RECORD(tlb_misses, tlb_misses_fields)};

static const struct field miss_curve_fields[] = {
    FIELD(miss_curve, bytes, LIST(count)),
    FIELD(miss_curve, misses_per_frame, LIST(figure)),
};
static const struct type miss_curve = {RECORD(miss_curve, miss_curve_fields)};

static const struct field phase_misses_fields[] = {
    FIELD(phase_misses, name, text),
    FIELD(phase_misses, accesses_per_frame, figure),
    FIELD(phase_misses, misses_per_frame, LIST(figure)),
};
static const struct type phase_misses = {RECORD(phase_misses, phase_misses_fields)};

static const struct field call_site_fields[] = {
    FIELD(call_site, file, text),
    FIELD(call_site, line, count),
    FIELD(call_site, text, text),
};
static const struct type call_site = {RECORD(call_site, call_site_fields), .nullable = true};

static const struct field line_misses_fields[] = {
    FIELD(line_misses, file, text),
    FIELD(line_misses, line, count),
    FIELD(line_misses, text, text),
    FIELD(line_misses, function, text),
    FIELD(line_misses, inlined_at, call_site),
    FIELD(line_misses, misses_per_frame, LIST(figure)),
};
static const struct type line_misses = {RECORD(line_misses, line_misses_fields)};

static const struct field pictured_phase_fields[] = {
    FIELD(pictured_phase, name, text),
    FIELD(pictured_phase, from, figure),
    FIELD(pictured_phase, until, figure),
};
static const struct type pictured_phase = {RECORD(pictured_phase, pictured_phase_fields)};

static const struct field memory_picture_fields[] = {
    FIELD(memory_picture, bytes, count),
    FIELD(memory_picture, bands, LIST(text)),
    FIELD(memory_picture, phases, LIST(pictured_phase)),
    FIELD(memory_picture, close_up, LIST(text)),
};
static const struct type memory_picture = {RECORD(memory_picture, memory_picture_fields)};

static const struct field cache_unmeasured_fields[] = {
    FIELD(cache_unmeasured, lines, text),
    FIELD(cache_unmeasured, picture, text),
    FIELD(cache_unmeasured, instructions, text),
};
static const struct type cache_unmeasured = {RECORD(cache_unmeasured, cache_unmeasured_fields),
                                             .omits_nulls = true};

static const struct field cache_result_fields[] = {
    FIELD(cache_result, simulated, flag),
    FIELD(cache_result, partial, flag),
    FIELD(cache_result, unseen, LIST(text)),
    FIELD(cache_result, repeatable, flag),
    FIELD(cache_result, frames, count),
    FIELD(cache_result, warm_up_frames, count),
    FIELD(cache_result, accesses_per_frame, figure),
    FIELD(cache_result, instructions_per_frame, figure),
    FIELD(cache_result, mispredictions_per_frame, figure),
    FIELD(cache_result, atomics_per_frame, figure),
    FIELD(cache_result, levels, LIST(level_misses)),
    FIELD(cache_result, tlb, tlb_misses),
    FIELD(cache_result, fetched_bytes_per_frame, figure),
    FIELD(cache_result, line_utilization, figure),
    FIELD(cache_result, written_share, figure),
    FIELD(cache_result, touched_bytes_per_frame, figure),
    FIELD(cache_result, working_set_bytes, count),
    FIELD(cache_result, curve, miss_curve),
    FIELD(cache_result, phases, LIST(phase_misses)),
    FIELD(cache_result, lines, LIST_OR_NULL(line_misses)),
    FIELD(cache_result, picture, POINTER(memory_picture)),
    FIELD(cache_result, unmeasured, cache_unmeasured),
};
const struct type cache_result_type = {RECORD(cache_result, cache_result_fields)};

static const struct field probe_point_fields[] = {
    FIELD(probe_point, bytes, count),
    FIELD(probe_point, level, text),
    FIELD(probe_point, latency_ns, figure),
    FIELD(probe_point, read_gb_per_s, figure),
    FIELD(probe_point, read_write_gb_per_s, figure),
};
static const struct type probe_point = {RECORD(probe_point, probe_point_fields)};

static const struct field probe_result_fields[] = {
    FIELD(probe_result, isa, text),
    FIELD(probe_result, points, LIST(probe_point)),
};
const struct type probe_result_type = {RECORD(probe_result, probe_result_fields)};

static const struct field bandwidth_limit_fields[] = {
    FIELD(bandwidth_limit, level, text),      FIELD(bandwidth_limit, bytes_per_frame, figure),
    FIELD(bandwidth_limit, gb_per_s, figure), FIELD(bandwidth_limit, probed_gb_per_s, figure),
    FIELD(bandwidth_limit, share, figure),
};
const struct type bandwidth_limit_type = {RECORD(bandwidth_limit, bandwidth_limit_fields)};
