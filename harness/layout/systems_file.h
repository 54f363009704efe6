/* The user's file of systems, as one compiler preprocesses it. */
#ifndef HARNESS_LAYOUT_SYSTEMS_FILE_H
#define HARNESS_LAYOUT_SYSTEMS_FILE_H

#include "base/limits.h"
#include "layout/definition.h"
#include "race/catalog/compiler.h"

enum { SYSTEM_LIMIT = PHASE_LIMIT - 1, GROUPING_LIMIT = 32, MOST_SHARE = 16 };

enum system_kind { SYSTEM_EACH, SYSTEM_SOME, SYSTEM_PAIRS, SYSTEM_LOOP, SYSTEM_KIND_COUNT };

/* As results have them, and in the names of the systems' functions. */
extern const char *const system_kind_names[SYSTEM_KIND_COUNT];

struct system {
    const char *name, *function;
    enum system_kind kind;
    size_t picks; /* random items in each visit */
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

/* A name that a member behind the pointer of a split has. */
struct cold_use {
    size_t token;
    enum { NOT_OF_ITEM, COLD_ACCESS, COLD_INITIALISER } kind;
};

struct systems_file {
    struct recipe recipe;
    const char *text;
    token_list tokens;
    size_t marker; /* the token at which the generated types go */
    LIST_OF(struct system) systems;
    LIST_OF(struct own_grouping) groupings;
    LIST_OF(struct stand_in) stand_ins;
    text_list pins;
    size_t fill_start, fill_end; /* tokens; 0 if there is no CD_FILL */
    bool is_on_heap, skips_constructor, is_model, finds_items_by_index;

    struct definition definition;
    LIST_OF(struct field_use) uses;
    LIST_OF(struct cold_use) cold_uses;
    bool fills_layout; /* CD_FILL gets a CD_ITEM, and not the struct itself */
};

static inline bool is_in_cpp(const struct systems_file *file) {
    return is_cpp_file(file->recipe.sources.items[0]);
}

/* Give it a completed recipe. It finds all but the definition and the uses. */
bool systems_file_read(struct systems_file *file, struct arena *arena, struct failure *failure);

/* Whether the preprocessor entered a header at that line of the file, before layout.h. */
bool was_included_at(const struct systems_file *file, size_t line);

/* FILE:LINE */
const char *place_of_token(const struct token *token, struct arena *arena);

struct additions {
    const char *types, *functions;   /* at the marker, and at the end */
    const char *const *replacements; /* for each token, or NULL */
    const char *prologue;            /* or NULL */
    bool inlines_helpers;
};

/* The `types` of a trial in which an item is the struct itself. */
#define WHOLE_ITEM_TYPES                                                                           \
    "typedef cd_struct cd_item, cd_filled_item, *cd_item_place;\n" ITEM_PLACE_FUNCTIONS
#define ITEM_PLACE_FUNCTIONS                                                                       \
    "static inline cd_item_place cd_place_of(size_t);\n"                                           \
    "static inline cd_item *cd_item_in(cd_item_place *);\n"

/* A recipe for the file with those. Its text stays readable until the process ends. */
bool generate_source(const struct systems_file *file, struct additions additions,
                     struct recipe *recipe, struct arena *arena, struct failure *failure);

/* --- Asks the compiler what the text alone cannot tell. */

struct trial_maker {
    struct additions (*make)(void *context);
    /* Takes each line of the log that is an error. True if the next trial will differ for it. */
    bool (*learn)(void *context, const char *error);
    void *context;
};

enum trial_outcome { TRIAL_COMPILES, TRIAL_HAS_ERROR, TRIAL_FAILED };

/* With TRIAL_HAS_ERROR, the failure has the first error of a trial from which nothing was learnt.
 */
enum trial_outcome try_until_it_compiles(const struct systems_file *file, struct trial_maker maker,
                                         struct arena *arena, struct failure *failure);

/* The first line of a compiler's log that is an error, or the empty text. */
struct sentence first_error_in(const char *log);

#endif
