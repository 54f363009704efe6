/* Results files and reports are shared, so their commands name no folders and no compiler flags.
 * Such a value stays in the user's cache folder, and a word like "...3f2a9c1b04d7" stands in for
 * it. The commands then still work where they were made. */
#ifndef HARNESS_BASE_STAND_IN_H
#define HARNESS_BASE_STAND_IN_H

#include "base/arena.h"

const char *stand_in_for(const char *value, struct arena *arena);
/* It keeps the file's name. */
const char *stand_in_for_folder_of(const char *path, struct arena *arena);

/* The word itself, unless it has a stand-in. A folder that is not known here is the current one;
 * any other value that is not known gives NULL. */
const char *value_behind(const char *word, struct arena *arena);

#endif
