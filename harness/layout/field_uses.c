#include "layout/field_uses.h"

#include "layout/code_text.h"

#include <string.h>

#define USE_PREFIX "cd_use_"

static size_t depth_of(const struct item_field *field) {
    return field->parent ? 1 + depth_of(field->parent) : 0;
}

size_t token_of_field(const struct field_use *use, const struct item_field *field) {
    return use->token + 2 * (depth_of(field) - 1);
}

/* After `{` or `,`, a dot starts a designated initialiser. */
static bool follows_member_operator(const struct token *token) {
    return token_is(token - 1, "->") ||
           (token_is(token - 1, ".") && !token_is(token - 2, "{") && !token_is(token - 2, ","));
}

static void find_candidates(struct systems_file *file, const struct item *item,
                            struct arena *arena) {
    const struct token *tokens = file->tokens.items;
    for (size_t i = file->marker + 2; i < file->tokens.count; i++) {
        if (tokens[i].is_from_system_header || !follows_member_operator(&tokens[i])) {
            continue;
        }
        struct field_use use = {i, field_member(&item->root, token_text(&tokens[i], arena)),
                                i > file->fill_start && i < file->fill_end};
        while (use.field && i + 2 < file->tokens.count && token_is(&tokens[i + 1], ".")) {
            struct item_field *inner = field_member(use.field, token_text(&tokens[i + 2], arena));
            if (!inner) {
                break;
            }
            use.field = inner;
            i += 2;
        }
        if (use.field) {
            *LIST_APPEND(arena, file->uses) = use;
        }
    }
}

struct use_search {
    struct systems_file *file;
    struct arena *arena;
};

/* The members are constant, so that an item cannot be assigned to. */
static struct additions make_trial(void *context) {
    const struct systems_file *file = ((struct use_search *)context)->file;
    struct arena *arena = ((struct use_search *)context)->arena;
    const char **replacements = arena_allocate(arena, file->tokens.count, sizeof *replacements);
    struct code types = {0};
    write_code(&types, "typedef struct cd_item { const char cd_none;\n");
    for (size_t i = 0; i < file->uses.count; i++) {
        const struct field_use *use = &file->uses.items[i];
        if (use->is_of_item) {
            write_code(&types, "cd_struct *const " USE_PREFIX "%zu;\n", i);
            replacements[use->token] =
                arena_format(arena, USE_PREFIX "%zu[0].%s", i,
                             token_text(&file->tokens.items[use->token], arena));
        }
    }
    write_code(&types,
               "} cd_item, cd_item_place;\ntypedef %s cd_filled_item;\n" ITEM_PLACE_FUNCTIONS,
               file->fills_layout ? "cd_item" : "cd_struct");
    struct additions additions = {arena_format(arena, "%s", code_text(&types)), "", replacements};
    code_free(&types);
    return additions;
}

static bool drop_refused_use(void *context, const char *error) {
    const struct systems_file *file = ((struct use_search *)context)->file;
    const char *name = strstr(error, "'" USE_PREFIX);
    char *end = NULL;
    size_t index = name ? strtoul(name + strlen("'" USE_PREFIX), &end, 10) : SIZE_MAX;
    if (index >= file->uses.count || *end != '\'' || !file->uses.items[index].is_of_item) {
        return false;
    }
    file->uses.items[index].is_of_item = false;
    return true;
}

static enum trial_outcome try_uses(struct systems_file *file, struct arena *arena,
                                   struct failure *failure) {
    FOR_EACH(use, file->uses) {
        use->is_of_item = file->fills_layout || !use->is_in_fill;
    }
    return try_until_it_compiles(
        file, (struct trial_maker){make_trial, drop_refused_use, &(struct use_search){file, arena}},
        arena, failure);
}

/* The token that starts the line which an error names as FILE:LINE:, or NULL. */
static const struct token *token_at_error(const struct systems_file *file, const char *error,
                                          struct arena *arena) {
    FOR_EACH(token, file->tokens) {
        if (*token->file && text_starts_with(error, token->file) &&
            text_starts_with(error + strlen(token->file),
                             arena_format(arena, ":%zu:", token->line))) {
            return token;
        }
    }
    return NULL;
}

static bool is_in_fill(const struct systems_file *file, const struct token *token) {
    const struct token *start = &file->tokens.items[file->fill_start];
    return token && file->fill_end > 0 && text_equal(token->file, start->file) &&
           token->line >= start->line && token->line <= file->tokens.items[file->fill_end].line;
}

bool find_field_uses(struct systems_file *file, struct item *item, struct arena *arena,
                     struct failure *failure) {
    find_candidates(file, item, arena);
    enum trial_outcome outcome = try_uses(file, arena, failure);
    if (outcome == TRIAL_HAS_ERROR && file->fill_end > 0) {
        struct failure first = *failure;
        file->fills_layout = true;
        outcome = try_uses(file, arena, failure);
        if (outcome == TRIAL_HAS_ERROR &&
            is_in_fill(file, token_at_error(file, failure->text, arena))) {
            *failure = first;
        }
    }
    if (outcome == TRIAL_HAS_ERROR) {
        const struct token *token = token_at_error(file, failure->text, arena);
        item->needs_whole = arena_format(arena, "%s uses an item as a whole",
                                         token ? place_of_token(token, arena) : "a template");
    }
    return outcome != TRIAL_FAILED;
}

void mark_named_fields(const struct systems_file *file, struct arena *arena) {
    FOR_EACH(use, file->uses) {
        if (!use->is_of_item) {
            continue;
        }
        const struct token *last = &file->tokens.items[token_of_field(use, use->field)];
        if (!use->field->member) {
            add_if_new(arena, &use->field->named_members, token_text(last, arena));
        }
        use->field->whole_use = text_or(use->field->whole_use, place_of_token(last, arena));
        for (struct item_field *field = use->field; field; field = field->parent) {
            field->is_named = true;
        }
    }
}
