/* From an address in a module's code to its place in the source. */
#ifndef HARNESS_BASE_DEBUG_SOURCE_LINES_H
#define HARNESS_BASE_DEBUG_SOURCE_LINES_H

#include "base/debug/debug_file.h"

enum { SOURCE_FRAME_LIMIT = 64 };

/* Texts last as long as the debug_file. Files are as the compiler was given them. */
struct source_frame {
    const char *file, *function;
    int line;
    debug_id id;       /* of the function */
    size_t code_bytes; /* of that function or inlined call */
};

/* The line itself, and then each line into which it was inlined. */
struct source_frames {
    struct source_frame items[SOURCE_FRAME_LIMIT];
    size_t count;                  /* 0 if the address is unknown */
    const char *compiled, *folder; /* the file that was compiled, and where that was done */
};

struct source_frames source_frames_at(const struct debug_file *file, uint64_t address);

/* The innermost there that is not a library's, if there is one. 0 if the address is unknown. */
debug_id source_function_at(const struct debug_file *file, uint64_t address);

/* Code of a library that was inlined has the place of the line that called it. */
struct source_place {
    const char *file, *function;
    int line;
    /* If `file` is a header: the line that it was inlined into, in the file that was compiled. */
    const char *caller_file;
    int caller_line;
};

bool source_lines_find(const struct debug_file *file, uint64_t address, struct source_place *place);

#endif
