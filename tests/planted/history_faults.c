/* Variants of `history` that are wrong, or odd, on purpose. */
#define cd_variant_history_ring_seqlock original_of_history_faults
#include "history/ring_seqlock.c" // NOLINT(bugprone-suspicious-include)

#include "touch_pages.h"

#include <omp.h>

#define PLANT(name, last, positions)                                                               \
    static const struct cd_history_operations name = {                                             \
        create, record, last, newest_keyframes, positions, validate_hits, updates_for, destroy};   \
    CD_VARIANT(history, name, name, .kind = CD_USER)

static void positions_across_teleports(void *state, const struct cd_moment *moments, size_t count,
                                       struct cd_fix *fixes) {
    const struct store *store = state;
    for (size_t i = 0; i < count; i++) {
        struct cd_bracket bracket = {0};
        read_bracket(state, moments[i], &bracket);
        bracket.later.flags = 0;
        fixes[i] = cd_fix_at(&bracket, moments[i].time_ms, store->setup.extrapolate_ms);
    }
}
PLANT(crosses_teleports, last_records, positions_across_teleports);

/* What a race would do now and then, but every time, and to reader threads only. */
static void last_records_torn(void *state, const struct cd_span *spans, size_t count,
                              struct cd_record *records, uint32_t *counts) {
    last_records(state, spans, count, records, counts);
    if (omp_get_thread_num() > 0 && count > 0 && counts[0] > 1) {
        records[1].user_data = records[0].user_data;
    }
}
PLANT(tears, last_records_torn, positions_at);

static void last_records_faulting(void *state, const struct cd_span *spans, size_t count,
                                  struct cd_record *records, uint32_t *counts) {
    if (omp_get_thread_num() > 0) {
        touch_ten_pages();
    }
    last_records(state, spans, count, records, counts);
}
PLANT(readers_touch_pages, last_records_faulting, positions_at);
