/* What a user could do about a profile's misses, by how much it might save, and the words for that.
 */
#ifndef HARNESS_PROFILE_FINDINGS_H
#define HARNESS_PROFILE_FINDINGS_H

#include "present/page.h"
#include "results/profile_results.h"

enum finding_kind {
    FINDING_UNUSED_FIELDS,     /* has `type` and `use` */
    FINDING_SCATTERED_OBJECTS, /* has `allocation` */
    FINDING_SKIPPED_BYTES,     /* has `allocation` */
    FINDING_SHARING,           /* has `sharing` */
};

struct finding {
    enum finding_kind kind;
    double share; /* of the cost of all misses */
    const struct type_row *type;
    const struct type_use *use;
    const struct allocation_row *allocation;
    const struct sharing_row *sharing;
};

typedef LIST_OF(struct finding) finding_list;

/* A few at most, and the largest first. */
finding_list find_findings(const struct profile_result *profile, struct arena *arena);

/* At least one. Each has the functions, lines and types that it is about as its subjects. */
worded_finding_list describe_findings(const struct profile_result *profile, struct arena *arena);

#endif
