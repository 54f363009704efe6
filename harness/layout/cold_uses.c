#include "layout/cold_uses.h"

#include "layout/redefinition.h"

#include <string.h>

/* In a trial, each candidate has a line of its own in a file of this name. */
#define CANDIDATES "cd_candidates"

/* These come before the struct, where no header has been included yet. */
#define COLD_PART_SOURCE                                                                           \
    "static void *cd_next_cold_part;\n"                                                            \
    "static inline void *cd_take_cold_part(__typeof__(sizeof 0) bytes) {\n"                        \
    "return cd_next_cold_part ? cd_next_cold_part : __builtin_calloc(1, bytes); }\n"
#define PLACEMENT_NEW                                                                              \
    "struct cd_here { void *place; };\n"                                                           \
    "inline void *operator new(decltype(sizeof 0), cd_here at) { return at.place; }\n"             \
    "inline void *operator new[](decltype(sizeof 0), cd_here at) { return at.place; }\n"

struct search {
    struct systems_file *file;
    const struct item_layout *layout;
    struct arena *arena;
};

static bool is_within_moved_member(const struct definition *definition, size_t token) {
    bool is_within = false;
    FOR_EACH(member, definition->members) {
        is_within |=
            member->field->is_movable && token >= member->start && token < member->semicolon;
    }
    return is_within;
}

static void find_candidates(struct search *search) {
    const struct layout_array *cold = &search->layout->arrays.items[1];
    const token_list *tokens = &search->file->tokens;
    text_list names = {0};
    FOR_EACH(placed, cold->fields) {
        add_field_names(placed->field, &names, search->arena);
    }
    for (size_t i = 1; i < tokens->count; i++) {
        FOR_EACH(name, names) {
            if (token_is(&tokens->items[i], *name) &&
                !is_within_moved_member(&search->file->definition, i)) {
                *LIST_APPEND(search->arena, search->file->cold_uses) = (struct cold_use){i};
            }
        }
    }
}

/* Some compilers blame the name, and others the operator before it. */
static void put_in_own_line(const char **replacements, const struct search *search,
                            const struct cold_use *candidate) {
    const struct token *token = &search->file->tokens.items[candidate->token];
    const char *before = "";
    if (token_is_one_of(token - 1, ". ->")) {
        before = token_text(token - 1, search->arena);
        replacements[candidate->token - 1] = "";
    }
    replacements[candidate->token] =
        arena_format(search->arena, "\n# %td \"" CANDIDATES "\"\n%s%s\n# %zu \"%s\"\n",
                     candidate - search->file->cold_uses.items + 1, before,
                     token_text(token, search->arena), token->line, path_basename(token->file));
}

/* A constructor's `name(value)` then initialises an empty member, and constructs the real one on
 * the way. */
static void replace_initialiser(const char **replacements, struct code *members,
                                const struct search *search, size_t token) {
    const token_list *tokens = &search->file->tokens;
    const char *name = token_text(&tokens->items[token], search->arena);
    size_t end = end_of_group(tokens, token + 1);
    write_code(members,
               "struct cd_empty_%zu { cd_empty_%zu(int = 0) {} };"
               "[[no_unique_address]] cd_empty_%zu cd_initialiser_%zu;",
               token, token, token, token);
    replacements[token] =
        arena_format(search->arena,
                     "cd_initialiser_%zu((::new (cd_here{(void *)__builtin_addressof(" COLD_POINTER
                     "->%s)}) decltype(" COLD_POINTER "->%s)",
                     token, name, name);
    replacements[end] =
        arena_format(search->arena, "%s, 0))", token_text(&tokens->items[end], search->arena));
}

static struct additions make_additions(const struct search *search, bool is_trial) {
    const struct systems_file *file = search->file;
    const char **replacements =
        arena_allocate(search->arena, file->tokens.count, sizeof *replacements);
    struct code members = {0};
    bool is_split = search->layout->arrays.items->cold_pointer;
    for (size_t i = 0; is_split && i < file->cold_uses.count; i++) {
        const struct cold_use *candidate = &file->cold_uses.items[i];
        if (candidate->kind == COLD_ACCESS) {
            replacements[candidate->token] =
                arena_format(search->arena, COLD_POINTER "->%s",
                             token_text(&file->tokens.items[candidate->token], search->arena));
        } else if (candidate->kind == COLD_INITIALISER) {
            replace_initialiser(replacements, &members, search, candidate->token);
        } else if (is_trial) {
            put_in_own_line(replacements, search, candidate);
        }
    }
    redefine_struct(replacements, file, search->layout, code_text(&members), search->arena);
    code_free(&members);
    const char *prologue = is_in_cpp(file) ? COLD_PART_SOURCE PLACEMENT_NEW : COLD_PART_SOURCE;
    return (struct additions){WHOLE_ITEM_TYPES, "", replacements, is_split ? prologue : NULL};
}

static bool note_missed_member(void *context, const char *error) {
    struct search *search = context;
    size_t number = text_starts_with(error, CANDIDATES ":")
                        ? strtoul(error + strlen(CANDIDATES ":"), NULL, 10)
                        : 0;
    if (number - 1 >= search->file->cold_uses.count) {
        return false;
    }
    struct cold_use *candidate = &search->file->cold_uses.items[number - 1];
    const char *name = token_text(&search->file->tokens.items[candidate->token], search->arena);
    if (candidate->kind != NOT_OF_ITEM ||
        !strstr(error, arena_format(search->arena, "'%s'", name))) {
        return false;
    }
    bool initialises = strstr(error, "field named") || strstr(error, "member initializer");
    candidate->kind = initialises ? COLD_INITIALISER : COLD_ACCESS;
    return true;
}

static struct additions make_trial(void *search) {
    return make_additions(search, true);
}

enum trial_outcome find_cold_uses(struct systems_file *file, const struct item_layout *layout,
                                  struct arena *arena, struct failure *failure) {
    struct search search = {file, layout, arena};
    if (layout->arrays.items->cold_pointer) {
        find_candidates(&search);
    }
    return try_until_it_compiles(
        file, (struct trial_maker){make_trial, note_missed_member, &search}, arena, failure);
}

struct additions redefine_file(const struct systems_file *file, const struct item_layout *layout,
                               struct arena *arena) {
    return make_additions(&(struct search){(struct systems_file *)file, layout, arena}, false);
}
