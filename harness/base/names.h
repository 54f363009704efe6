/* Lists of names: those that a command line gives, and those that would have been valid. */
#ifndef HARNESS_BASE_NAMES_H
#define HARNESS_BASE_NAMES_H

#include "base/failure.h"
#include "base/text.h"

#include <stddef.h>

struct names {
    const char **items;
    size_t count;
};

static inline bool names_contain(const struct names *names, const char *name) {
    for (size_t i = 0; i < names->count; i++) {
        if (text_equal(names->items[i], name)) {
            return true;
        }
    }
    return false;
}

struct choices {
    const char *names[256];
    size_t count;
};

/* Ignores a name that is there already. */
void choices_add(struct choices *choices, const char *name);

/* Finds `given` among the choices; `index` may be NULL. Otherwise fails with
 * "unknown WHAT 'GIVEN'; did you mean 'NEAREST'? Choose from: ..." */
bool choose(const struct choices *choices, const char *what, const char *given, size_t *index,
            struct failure *failure);

#endif
