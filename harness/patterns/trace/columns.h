/* Which columns of a table hold the frame, the id and the position. */
#ifndef HARNESS_PATTERNS_TRACE_COLUMNS_H
#define HARNESS_PATTERNS_TRACE_COLUMNS_H

#include "base/failure.h"
#include "patterns/trace/cells.h"

/* --- What the headings of a table of positions are usually called. */

enum column_role { ROLE_FRAME, ROLE_ID, ROLE_X, ROLE_Y, ROLE_Z, ROLE_COUNT };

extern const char *const role_names[ROLE_COUNT];

/* How surely a heading names a role. */
enum fit { FIT_NONE, FIT_RARE, FIT_LAST_RESORT, FIT_USUAL };

/* For the frame, those below FIT_USUAL may be times. */
enum fit heading_fit(struct cell heading, enum column_role role);

#define NO_COLUMN SIZE_MAX

/* From --columns: a heading, an axis or a number from 1 for some roles. The others' text is NULL.
 */
struct column_wishes {
    struct cell of[ROLE_COUNT];
};

/* Points into `text`, which may be NULL. */
bool column_wishes_parse(struct column_wishes *wishes, const char *text, struct failure *failure);

/* The option that has these wishes, with the `chosen` columns in place of some. That may be NULL.
 */
struct sentence columns_option(const struct column_wishes *wishes, const size_t chosen[ROLE_COUNT]);

/* How many roles, apart from z, a heading of this row names. Rare ones count only in a full set. */
size_t count_headings(const struct cells *row, const struct column_wishes *wishes);

/* Both fail, with advice, where a role has no column or could have two. Only z may have none. */
bool columns_by_heading(size_t columns[ROLE_COUNT], const struct cells *header,
                        const struct column_wishes *wishes, struct failure *failure);
bool columns_by_place(size_t columns[ROLE_COUNT], const struct cells *first_row,
                      const struct column_wishes *wishes, struct failure *failure);

#endif
