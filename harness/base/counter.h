/* The hardware and kernel events that are counted for each entry. */
#ifndef HARNESS_BASE_COUNTER_H
#define HARNESS_BASE_COUNTER_H

enum counter {
    COUNTER_CYCLES,
    COUNTER_INSTRUCTIONS,
    COUNTER_BRANCH_MISSES,
    COUNTER_L1D_MISSES,
    COUNTER_LLC_MISSES,
    COUNTER_DTLB_MISSES,
    COUNTER_PAGE_FAULTS,
    COUNTER_COUNT
};

/* As in results files. Ends with NULL. */
static const char *const counter_names[COUNTER_COUNT + 1] = {
    "cycles",     "instructions", "branch_misses", "l1d_misses",
    "llc_misses", "dtlb_misses",  "page_faults",
};

#endif
