/* Built in place of source_lines.c where there is no libdw. */
#include "source_lines.h"

struct source_lines *source_lines_open(const struct module *module, struct failure *failure) {
    (void)module;
    describe_failure(failure, "this cacheduel was built without libdw, from elfutils");
    return NULL;
}

void source_lines_close(struct source_lines *lines) {
    (void)lines;
}

bool source_lines_find(struct source_lines *lines, size_t offset, struct source_place *place) {
    (void)lines;
    (void)offset;
    (void)place;
    return false;
}
