#include "results/origin.h"

#include "base/text.h"

#include <assert.h>

static bool have_same_caches(const struct machine_summary *a, const struct machine_summary *b) {
    bool same = a->caches.count == b->caches.count;
    for (size_t i = 0; same && i < a->caches.count; i++) {
        const struct cache_summary *ours = &a->caches.items[i];
        const struct cache_summary *theirs = &b->caches.items[i];
        same = ours->level == theirs->level && ours->bytes == theirs->bytes &&
               ours->line_bytes == theirs->line_bytes && ours->ways == theirs->ways &&
               ours->shared_by == theirs->shared_by;
    }
    return same;
}

enum machine_difference machine_difference(const struct machine_summary *a,
                                           const struct machine_summary *b) {
    if (text_differs(a->cpu, b->cpu)) {
        return OTHER_CPU;
    }
    if (text_differs(a->architecture, b->architecture)) {
        return OTHER_ARCHITECTURE;
    }
    if (a->logical_cpus != b->logical_cpus) {
        return OTHER_CPU_COUNT;
    }
    if (!have_same_caches(a, b)) {
        return OTHER_CACHES;
    }
    if (text_differs(a->pinned_core_kind, b->pinned_core_kind)) {
        return OTHER_CORE_KIND;
    }
    return text_differs(a->kernel, b->kernel) ? OTHER_KERNEL : SAME_MACHINE;
}

const char *machine_difference_name(enum machine_difference difference) {
    static const char *const names[] = {[OTHER_CPU] = "cpu",
                                        [OTHER_ARCHITECTURE] = "architecture",
                                        [OTHER_CPU_COUNT] = "logical_cpus",
                                        [OTHER_CACHES] = "caches",
                                        [OTHER_CORE_KIND] = "pinned_core_kind",
                                        [OTHER_KERNEL] = "kernel"};
    assert(difference != SAME_MACHINE);
    return names[difference];
}

bool has_argument(const struct plan_summary *plan, const char *start) {
    bool found = false;
    FOR_EACH(argument, plan->arguments) {
        found |= text_starts_with(*argument, start);
    }
    return found;
}
