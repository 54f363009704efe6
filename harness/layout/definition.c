#include "layout/definition.h"

#include "base/os/files.h"

#include <string.h>

#define ATTRIBUTES "__attribute__ __attribute alignas _Alignas decltype typeof __typeof__ _Atomic"
#define TYPE_KEYWORDS "struct class union enum"

struct parser {
    struct definition found;
    const struct item *item;
    const struct definition *guide; /* of the preprocessed text, while the source is read */
    struct arena *arena;
    const struct token *opening;
    const char *access;
};

static bool is_at(const struct parser *parser, size_t index, const char *texts) {
    return index < parser->found.tokens.count &&
           token_is_one_of(&parser->found.tokens.items[index], texts);
}

static bool is_lone_colon(const struct parser *parser, size_t index) {
    return is_at(parser, index, ":") && !is_at(parser, index - 1, ":") &&
           !is_at(parser, index + 1, ":");
}

static size_t after(const struct parser *parser, size_t index) {
    return end_of_group(&parser->found.tokens, index) + 1;
}

/* --- Declarators. */

/* Commas and names between them belong to a template's arguments. */
static size_t angles_after(const struct parser *parser, size_t index, size_t angles) {
    bool opens = is_at(parser, index, "<") && !is_at(parser, index + 1, "< =") &&
                 is_name(&parser->found.tokens.items[index - 1]);
    return angles + opens - (angles > 0 && is_at(parser, index, ">"));
}

static struct item_field *field_named_at(const struct parser *parser, size_t index) {
    return field_member(&parser->item->root,
                        token_text(&parser->found.tokens.items[index], parser->arena));
}

static struct item_field *anonymous_union_in(const struct parser *parser,
                                             const struct member_text *member) {
    size_t first = member->from + is_at(parser, member->from, "__extension__");
    bool is_union = is_at(parser, first, "union") && is_at(parser, first + 1, "{ " ATTRIBUTES) &&
                    is_at(parser, member->to - 1, "}");
    for (size_t i = first; is_union && i < member->to; i++) {
        struct item_field *field = field_named_at(parser, i);
        if (field && !field->member) {
            return field;
        }
    }
    return NULL;
}

/* Returns the index of its name. For a bit-field without one, that of the colon; else `to`. */
static size_t find_name(const struct parser *parser, struct member_text *member) {
    size_t i = member->from;
    for (size_t angles = 0;
         i < member->to && !is_at(parser, i, "=") && !is_lone_colon(parser, i);) {
        bool is_declared = i > member->start && angles == 0 &&
                           is_at(parser, i + 1, "; , = { [ : ) __attribute__") &&
                           !is_at(parser, i - 1, ": " TYPE_KEYWORDS) &&
                           !(is_at(parser, i + 1, ":") && is_at(parser, i + 2, ":"));
        if (is_declared && (member->field = field_named_at(parser, i))) {
            return i;
        }
        angles = angles_after(parser, i, angles);
        i = is_at(parser, i, "(") && is_at(parser, i + 1, "* &") ? i + 1 : after(parser, i);
    }
    return is_lone_colon(parser, i) ? i : member->to;
}

static size_t start_of_declarator(const struct parser *parser, size_t name) {
    size_t start = name;
    for (size_t i = name - 1; is_at(parser, i, "* & ( const volatile restrict __restrict"); i--) {
        start = is_at(parser, i, "* & (") ? i : start;
    }
    return start;
}

static bool is_conditional(const struct parser *parser, const struct token *token) {
    int depth = 0;
    for (const char *line = strchr(parser->opening->text, '\n'); line && line < token->text;
         line = strchr(line + 1, '\n')) {
        depth += change_of_if_depth(line + 1);
    }
    return depth > 0;
}

static bool has_token(const struct parser *parser, size_t from, size_t to, const char *texts) {
    while (from < to && !is_at(parser, from, texts)) {
        from = after(parser, from);
    }
    return from < to;
}

/* It is left out unless all its declarators are understood and can be written apart. */
static void add_statement(struct parser *parser, struct member_text member) {
    size_t earlier = parser->found.members.count, angles = 0;
    for (member.from = member.start; member.from < member.semicolon; member.from = member.to + 1) {
        member.to = member.from;
        while (member.to < member.semicolon && (angles > 0 || !is_at(parser, member.to, ","))) {
            angles = angles_after(parser, member.to, angles);
            member.to = after(parser, member.to);
        }
        member.field = anonymous_union_in(parser, &member);
        size_t name = member.field ? member.from : find_name(parser, &member);
        if (is_lone_colon(parser, name) && parser->found.members.count > 0) {
            struct item_field *last =
                parser->found.members.items[parser->found.members.count - 1].field;
            member.field = is_bit_field_run(last) ? last : NULL;
        }
        if (member.from == member.start) {
            member.from = member.specifiers_end =
                name > member.start ? start_of_declarator(parser, name) : name;
        } else if (has_token(parser, member.start, member.specifiers_end, "{")) {
            member.field = NULL;
        }
        if (!member.field) {
            parser->found.members.count = earlier;
            return;
        }
        *LIST_APPEND(parser->arena, parser->found.members) = member;
    }
}

/* --- Statements. */

/* The member of the guide that starts in the line of this token, if that is the line's first. */
static const struct member_text *guided_member_at(const struct parser *parser, size_t index) {
    const struct token *token = &parser->found.tokens.items[index];
    for (size_t i = 0;
         parser->guide && token[-1].line < token->line && i < parser->guide->members.count; i++) {
        const struct member_text *member = &parser->guide->members.items[i];
        if (parser->guide->tokens.items[member->start].line == token->line) {
            return member;
        }
    }
    return NULL;
}

/* Returns where the next starts. In the source, a macro may end one without a semicolon. */
static size_t read_statement(struct parser *parser, size_t start, size_t end) {
    bool is_function = false, has_value = false;
    size_t i = start;
    for (; i < end && !is_at(parser, i, ";"); i = after(parser, i)) {
        if (is_at(parser, i, "public protected private") && is_lone_colon(parser, i + 1)) {
            parser->access = token_text(&parser->found.tokens.items[i], parser->arena);
            return i + 2;
        }
        if (i > start && guided_member_at(parser, i)) {
            return i;
        }
        has_value |= is_at(parser, i, "=");
        is_function |= is_at(parser, i, "operator template") ||
                       (is_at(parser, i, "(") && !has_value && !is_at(parser, i - 1, ATTRIBUTES));
        if (is_function && is_at(parser, i, "{") && !is_at(parser, after(parser, i), ", { ;")) {
            return after(parser, i);
        }
    }
    if (i < end && !has_token(parser, start, i, "static typedef using friend template operator")) {
        const struct member_text *guided = guided_member_at(parser, start);
        add_statement(parser, (struct member_text){
                                  .start = start,
                                  i,
                                  .access = guided ? guided->access : parser->access,
                                  is_conditional(parser, &parser->found.tokens.items[start])});
    }
    return i + 1;
}

/* The debug information has the line of its name, or of its keyword or brace. */
static struct definition parse(struct parser start) {
    const token_list *tokens = &start.found.tokens;
    size_t line = bare_type(start.item->root.type)->line;
    struct definition best = start.found;
    for (size_t keyword = 0; keyword < tokens->count; keyword++) {
        if (tokens->items[keyword].line > line || !is_at(&start, keyword, "struct class") ||
            is_at(&start, keyword - 1, "< , enum")) {
            continue;
        }
        size_t opening = keyword;
        while (opening < tokens->count && !is_at(&start, opening, "{ ; )")) {
            opening = after(&start, opening);
        }
        if (!is_at(&start, opening, "{") || tokens->items[opening].line < line) {
            continue;
        }
        struct parser parser = start;
        parser.opening = &tokens->items[opening];
        parser.access = is_at(&parser, keyword, "class") ? "private" : "public";
        for (size_t i = opening + 1, end = end_of_group(tokens, opening); i < end;) {
            i = read_statement(&parser, i, end);
        }
        best = parser.found.members.count > best.members.count ? parser.found : best;
    }
    return best;
}

struct definition find_definition(token_list tokens, const struct item *item, struct arena *arena) {
    return parse((struct parser){{tokens}, item, .arena = arena});
}

struct definition find_in_source(const struct definition *preprocessed, const struct item *item,
                                 struct arena *arena) {
    if (preprocessed->members.count == 0) {
        return *preprocessed;
    }
    const char *path = preprocessed->tokens.items[preprocessed->members.items->start].file;
    /* Its first line too comes after a line break. */
    char *text = file_read(path, &(size_t){0}, &(struct failure){{0}});
    token_list tokens = tokenize(arena_format(arena, "\n%s", text_or(text, "")) + 1, arena);
    free(text);
    FOR_EACH(token, tokens) {
        token->file = path;
    }
    struct definition source = parse((struct parser){{tokens}, item, preprocessed, arena});
    return source.members.count > 0 ? source : *preprocessed;
}

/* --- What can move. */

static size_t count_plain_texts(const struct definition *definition,
                                const struct item_field *field) {
    size_t count = 0;
    FOR_EACH(member, definition->members) {
        count += member->field == field && !member->is_conditional;
    }
    return count;
}

/* Returns whether any was still movable. */
static bool keep_statements_together(const struct definition *definition) {
    bool has_changed = false;
    for (size_t i = 1; i < definition->members.count; i++) {
        const struct member_text *member = &definition->members.items[i];
        if (member->start == member[-1].start &&
            member->field->is_movable != member[-1].field->is_movable) {
            member->field->is_movable = member[-1].field->is_movable = false;
            has_changed = true;
        }
    }
    return has_changed;
}

void mark_movable_members(const struct definition *preprocessed, const struct definition *source,
                          struct item *item) {
    FOR_EACH(child, item->root.children) {
        size_t texts = count_plain_texts(preprocessed, *child);
        (*child)->is_movable = (*child)->offset >= item->pinned_bytes && (*child)->bytes > 0 &&
                               texts > 0 && texts == count_plain_texts(source, *child);
    }
    while (keep_statements_together(preprocessed) || keep_statements_together(source)) {
    }
}
