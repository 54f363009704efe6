/* The user's file of systems, as one compiler preprocesses it. */
#ifndef HARNESS_LAYOUT_SYSTEMS_FILE_H
#define HARNESS_LAYOUT_SYSTEMS_FILE_H

#include "base/limits.h"
#include "layout/item.h"
#include "layout/tokens.h"
#include "race/catalog/compiler.h"

enum { SYSTEM_LIMIT = PHASE_LIMIT - 1, GROUPING_LIMIT = 32, MOST_SHARE = 16 };

struct system {
    const char *name, *function;
    size_t token; /* of the function's name */
    size_t picks; /* random items in each visit; 0 if it visits every item */
};

/* Of CD_GROUPING. */
struct own_grouping {
    const char *name, *lists;
};

/* Of CD_STANDS_FOR. */
struct stand_in {
    const char *name, *field;
};

/* A name after `->` or `.` that one of the struct's fields has, and the members that follow it. */
struct field_use {
    size_t token;
    struct item_field *field; /* the innermost */
    bool is_in_fill;
    bool is_of_item; /* and not of something else with such a member */
};

struct systems_file {
    struct recipe recipe;
    const char *text;
    token_list tokens; /* the first is where the generated types go */
    LIST_OF(struct system) systems;
    LIST_OF(struct own_grouping) groupings;
    LIST_OF(struct stand_in) stand_ins;
    size_t fill_start, fill_end; /* tokens; 0 if there is no CD_FILL */

    LIST_OF(struct field_use) uses;
    bool fills_layout; /* CD_FILL gets a CD_ITEM, and not the struct itself */
};

/* Give it a completed recipe. It finds all but the uses. */
bool systems_file_read(struct systems_file *file, struct arena *arena, struct failure *failure);

/* Whether the preprocessor entered a header at that line of the file, before layout.h. */
bool was_included_at(const struct systems_file *file, size_t line);

/* Whether the system, or any function that is no system, has that name in its body. */
bool may_use_name(const struct systems_file *file, const struct system *system, const char *name);

/* FILE:LINE */
const char *place_of_token(const struct token *token, struct arena *arena);

/* A recipe for the file with `types` and `functions` added, and each token that has a
 * `replacements` entry replaced. The text stays readable until the process ends. */
struct additions {
    const char *types, *functions;
    const char *const *replacements; /* or NULL */
};

bool generate_source(const struct systems_file *file, struct additions additions,
                     struct recipe *recipe, struct arena *arena, struct failure *failure);

#endif
