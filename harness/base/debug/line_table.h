/* Within this folder: a unit's table of files and lines, which is read when it is first needed. */
#ifndef HARNESS_BASE_DEBUG_LINE_TABLE_H
#define HARNESS_BASE_DEBUG_LINE_TABLE_H

#include "base/debug/entries.h"

struct source_line {
    const char *file; /* NULL if the table lacks the address */
    int line;
};

/* `function` is the innermost function or inlined call at that address. */
struct source_line line_at(const struct entry *function, uint64_t address);

/* For DW_AT_decl_file and DW_AT_call_file. "?" if it names none. */
const char *file_named_by(const struct entry *entry, int attribute);

#endif
