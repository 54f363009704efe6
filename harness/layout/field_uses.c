#include "layout/field_uses.h"

#include "layout/code_text.h"

#include <string.h>

#define USE_PREFIX "cd_use_"
#define ERROR_MARK "error: "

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
    for (size_t i = 2; i < file->tokens.count; i++) {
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

/* The members are constant, so that an item cannot be assigned to. */
static bool generate_trial(const struct systems_file *file, struct recipe *recipe,
                           struct arena *arena, struct failure *failure) {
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
    write_code(&types, "} cd_item;\ntypedef %s cd_filled_item;\n",
               file->fills_layout ? "cd_item" : "cd_struct");
    bool generated = generate_source(file, (struct additions){code_text(&types), "", replacements},
                                     recipe, arena, failure);
    code_free(&types);
    return generated;
}

/* Returns whether the log blames any use. */
static bool drop_refused_uses(struct systems_file *file, char *log) {
    bool dropped = false;
    for (const char *line; (line = text_split(&log, '\n'));) {
        const char *error = strstr(line, ERROR_MARK);
        const char *name = error ? strstr(error, "'" USE_PREFIX) : NULL;
        char *end = NULL;
        size_t index = name ? strtoul(name + strlen("'" USE_PREFIX), &end, 10) : SIZE_MAX;
        if (index < file->uses.count && *end == '\'' && file->uses.items[index].is_of_item) {
            file->uses.items[index].is_of_item = false;
            dropped = true;
        }
    }
    return dropped;
}

struct sentence first_error_in(const char *log) {
    struct sentence error = {{0}};
    char *text = file_read(log, &(size_t){0}, &(struct failure){{0}});
    char *rest = text;
    for (const char *line; !*error.text && (line = text_split(&rest, '\n'));) {
        SAY(&error, "%s", strstr(line, ERROR_MARK) ? line : "");
    }
    free(text);
    return error;
}

enum trial_outcome { TRIAL_COMPILES, TRIAL_HAS_ERROR, TRIAL_FAILED };

/* Leaves the compiler's first error in the failure. */
static enum trial_outcome try_uses(struct systems_file *file, struct arena *arena,
                                   struct failure *failure) {
    const char *flags = arena_format(
        arena, "-Wno-error -Wno-fatal-errors -fdiagnostics-color=never -fmessage-length=0 %s %s",
        is_cpp_file(file->recipe.sources.items[0]) ? "" : "-Werror=incompatible-pointer-types",
        file->recipe.compiler.is_clang ? "-ferror-limit=0 -fno-spell-checking "
                                         "-Wno-incompatible-pointer-types-discards-qualifiers"
                                       : "-fmax-errors=0");
    FOR_EACH(use, file->uses) {
        use->is_of_item = file->fills_layout || !use->is_in_fill;
    }
    for (;;) {
        struct recipe recipe;
        struct path log;
        if (!generate_trial(file, &recipe, arena, failure) ||
            !keep_in_memory("", 0, &log, failure)) {
            return TRIAL_FAILED;
        }
        struct compilation trial = {&recipe, ONLY_ERRORS, flags, log.text};
        if (compile_all(&trial, 1, failure)) {
            remove(trial.output.text);
            return TRIAL_COMPILES;
        }
        struct sentence error = first_error_in(log.text);
        char *text = *error.text ? file_read(log.text, &(size_t){0}, failure) : NULL;
        if (!text) {
            return TRIAL_FAILED;
        }
        bool dropped = drop_refused_uses(file, text);
        free(text);
        if (!dropped) {
            describe_failure(failure, "%s", error.text);
            return TRIAL_HAS_ERROR;
        }
    }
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

static bool refuse_line(const struct systems_file *file, const struct item *item,
                        struct arena *arena, struct failure *failure) {
    const struct token *token = token_at_error(file, failure->text, arena);
    const char *place =
        token
            ? place_of_token(token, arena)
            : arena_format(arena, "%.*s", (int)(strstr(failure->text, ERROR_MARK) - failure->text),
                           failure->text);
    if (is_in_fill(file, token)) {
        return FAIL(failure,
                    "%s: CD_FILL can use its item as a whole %s, or hand it to a function "
                    "that takes a CD_ITEM *, but not both",
                    place, item->name);
    }
    return FAIL(
        failure,
        "%s needs a whole %s, and in another layout there is none. A system can only name "
        "fields, as in u->%s. It cannot copy or assign the item, call its member functions, "
        "or pass it to a function that takes the struct; give such a function a CD_ITEM * instead",
        place, item->name, item->root.children.items[0]->path);
}

bool find_field_uses(struct systems_file *file, const struct item *item, struct arena *arena,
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
    return outcome == TRIAL_COMPILES ||
           (outcome == TRIAL_HAS_ERROR && refuse_line(file, item, arena, failure));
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
