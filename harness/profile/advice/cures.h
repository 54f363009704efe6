/* Finds the cures that could apply to some data, and what each does to an access. */
#ifndef HARNESS_PROFILE_ADVICE_CURES_H
#define HARNESS_PROFILE_ADVICE_CURES_H

#include "profile/advice/proposal.h"

/* The easiest first. Free their `places`. */
cure_list propose_cures(const struct bursts *bursts, struct suspect suspect, bool has_fights,
                        unsigned line_shift, struct arena *arena);

struct cured_access {
    uint64_t address;
    bool is_moved; /* to memory of its own, in which that is the address */
    bool is_prefetched, is_on_huge_page;
};

struct cured_access apply_cure(const struct cure *cure, const struct recorded_access *access,
                               const struct access_kind *kind, unsigned line_shift);

#endif
