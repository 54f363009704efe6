/* A layout as a header in plain C, for the user's game. */
#ifndef HARNESS_LAYOUT_HEADER_H
#define HARNESS_LAYOUT_HEADER_H

#include "layout/study.h"

/* Whether emit_header may write there. It replaces only a header that it wrote itself. */
bool check_header_path(const char *path, struct failure *failure);

/* If that changes an earlier header, `backup` gets the path of its copy; otherwise it is empty. */
bool emit_header(const struct study *study, const char *variant, const char *path,
                 struct path *backup, struct failure *failure);

#endif
