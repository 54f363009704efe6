#include "layout/redefinition.h"

#include <ctype.h>
#include <string.h>

/* --- The block of moved members, which takes the place of the last of them. */

struct block_writer {
    const struct definition *definition;
    const struct item_layout *layout;
    struct arena *arena;
    /* Each of these ends in `ending`. */
    const char *(*text_of)(const struct block_writer *writer, const struct member_text *member);
    const char *cold_opening, *cold_closing, *padding_name;
    const char *ending, *indent, *label_indent;
    const char **replacements;

    struct code code;
    const char *access;
};

static const struct member_text *last_moved(const struct definition *definition) {
    const struct member_text *last = NULL;
    FOR_EACH(member, definition->members) {
        last = member->field->is_movable ? member : last;
    }
    return last;
}

static void set_access(struct block_writer *writer, const char *access) {
    if (!text_equal(access, writer->access)) {
        write_code(&writer->code, "%s%s:%s", writer->label_indent, access, writer->ending);
    }
    writer->access = access;
}

static void write_indented(struct code *code, const char *text, const char *indent) {
    for (size_t length = 0; *text; text += length) {
        length = strcspn(text, "\n");
        length += text[length] == '\n';
        write_code(code, "%s%.*s", indent, (int)length, text);
    }
}

/* Returns the most open access of any. */
static const char *write_members(struct block_writer *writer, const struct layout_array *array,
                                 struct code *cold_part) {
    const char *most_open = "private";
    FOR_EACH(placed, array->fields) {
        FOR_EACH(member, writer->definition->members) {
            if (member->field != placed->field || !member->field->is_movable) {
                continue;
            }
            if (cold_part) {
                write_indented(cold_part, writer->text_of(writer, member), writer->indent);
            } else {
                set_access(writer, member->access);
                write_code(&writer->code, "%s", writer->text_of(writer, member));
            }
            most_open = strcmp(member->access, most_open) > 0 ? member->access : most_open;
        }
    }
    return most_open;
}

static const char *write_block(struct block_writer *writer) {
    const struct layout_array *hot = writer->layout->arrays.items;
    const char *access_after = writer->access = last_moved(writer->definition)->access;
    const struct item_field *pointer = hot->cold_pointer;
    struct layout_array before = *hot, behind = *hot;
    for (before.fields.count = 0; before.fields.count < hot->fields.count &&
                                  hot->fields.items[before.fields.count].field != pointer;) {
        before.fields.count++;
    }
    behind.fields.items += before.fields.count;
    behind.fields.count -= before.fields.count;
    write_members(writer, &before, NULL);
    if (pointer) {
        struct code cold_part = {0};
        set_access(writer, write_members(writer, hot + 1, &cold_part));
        write_code(&writer->code, "%s%s%s", writer->cold_opening, code_text(&cold_part),
                   writer->cold_closing);
        code_free(&cold_part);
    }
    write_members(writer, &behind, NULL);
    if (hot->padding > 0) {
        write_code(&writer->code, "%schar %s[%zu]; %s%s", writer->indent, writer->padding_name,
                   hot->padding,
                   writer->replacements ? "" : "/* so that items straddle fewer cache lines */",
                   writer->ending);
    }
    set_access(writer, access_after);
    const char *block = arena_format(writer->arena, "%s", code_text(&writer->code));
    code_free(&writer->code);
    return block;
}

/* In one line. */
static const char *join_tokens(const struct block_writer *writer, size_t from, size_t to) {
    const char *text = "";
    for (size_t i = from; i < to; i++) {
        const struct token *token = &writer->definition->tokens.items[i];
        bool has_gap = i > from && token[-1].text + token[-1].length < token->text;
        const char *replacement = writer->replacements ? writer->replacements[i] : NULL;
        text = arena_format(writer->arena, "%s%s%s", text, has_gap ? " " : "",
                            replacement ? replacement : token_text(token, writer->arena));
    }
    return text;
}

static const char *declare_alone(const struct block_writer *writer,
                                 const struct member_text *member) {
    return arena_format(writer->arena, "%s%s%s;",
                        join_tokens(writer, member->start, member->specifiers_end),
                        member->specifiers_end > member->start ? " " : "",
                        join_tokens(writer, member->from, member->to));
}

/* --- For the race. */

void redefine_struct(const char **replacements, const struct systems_file *file,
                     const struct item_layout *layout, const char *further_members,
                     struct arena *arena) {
    /* The pointer is constant, since a copy of an item would share its cold part. */
    const char *closing = is_in_cpp(file)
                              ? "static void *operator new(decltype(sizeof 0) bytes) { return "
                                "cd_take_cold_part(bytes); }"
                                "static void operator delete(void *) {} } *const " COLD_POINTER
                                " = new cd_cold_part();"
                              : "} *const " COLD_POINTER ";";
    struct block_writer writer = {&file->definition,
                                  layout,
                                  arena,
                                  declare_alone,
                                  "struct cd_cold_part {",
                                  arena_format(arena, "%s%s", closing, further_members),
                                  "cd_padding",
                                  " ",
                                  "",
                                  "",
                                  replacements};
    const char *block = write_block(&writer);
    FOR_EACH(member, file->definition.members) {
        for (size_t i = member->start; member->field->is_movable && i <= member->semicolon; i++) {
            replacements[i] = "";
        }
    }
    replacements[last_moved(&file->definition)->semicolon] = block;
}

/* --- For the user, with comments. */

static const char *end_of_token(const struct token *token) {
    return token->text + token->length;
}

static const char *start_of_line(const struct token *token) {
    const char *at = token->text;
    while (at[-1] != '\n') {
        at--;
    }
    return at;
}

/* After the comments that start in the token's line, and after that line unless more code follows
 * in it. */
static const char *end_of_remarks(const struct token *token) {
    const char *at = end_of_token(token);
    for (at += strspn(at, " \t\r"); after_comment(at) > at; at += strspn(at, " \t\r")) {
        at = after_comment(at);
    }
    return at + (*at == '\n');
}

/* Of the comments above a statement. Those above a directive are not its own. */
static const char *start_of_remarks(const struct token *first) {
    const char *start = end_of_remarks(first - 1);
    for (const char *at = start; at < first->text;) {
        if (*at == '#') {
            start = at += strcspn(at, "\n") + 1;
        } else {
            at = after_comment(at) > at ? after_comment(at) : at + 1;
        }
    }
    return start;
}

/* Without line markers and carriage returns, and if asked, without empty lines. */
static void copy_lines(struct code *code, const char *from, const char *to, bool keeps_empty) {
    for (size_t length = 0; from < to; from += length + 1) {
        length = size_min(strcspn(from, "\n"), (size_t)(to - from));
        bool is_marker = from[0] == '#' && from[1] == ' ' && isdigit((unsigned char)from[2]);
        bool is_whole = from + length < to;
        if (!is_marker && (keeps_empty || !is_whole || strspn(from, " \t\r") < length)) {
            write_code(code, "%.*s%s", (int)(length - (length > 0 && from[length - 1] == '\r')),
                       from, is_whole ? "\n" : "");
        }
    }
}

static bool starts_line(const struct token *token) {
    return token[-1].line < token->line;
}

/* The first of a statement gets its comments. */
static const char *declare_with_remarks(const struct block_writer *writer,
                                        const struct member_text *member) {
    const struct token *first = &writer->definition->tokens.items[member->start];
    const struct token *last = &writer->definition->tokens.items[member->semicolon];
    bool is_first = member->from == member->specifiers_end;
    struct code code = {0};
    if (is_first && starts_line(first)) {
        copy_lines(&code, start_of_remarks(first), first->text, false);
    } else {
        write_code(&code, "%s", writer->indent);
    }
    if (is_first && member->to == member->semicolon) {
        copy_lines(&code, first->text, end_of_token(last), true);
    } else {
        write_code(&code, "%s", declare_alone(writer, member));
    }
    copy_lines(&code, end_of_token(last), is_first ? end_of_remarks(last) : end_of_token(last),
               true);
    size_t length = code.buffer.used;
    while (isspace((unsigned char)code_text(&code)[length - 1])) {
        length--;
    }
    const char *text = arena_format(writer->arena, "%.*s\n", (int)length, code_text(&code));
    code_free(&code);
    return text;
}

static const char *indent_of(const struct token *token, struct arena *arena) {
    const char *line = start_of_line(token);
    return arena_format(arena, "%.*s", (int)strspn(line, " \t"), line);
}

static size_t count_lines(const char *from, const char *to) {
    size_t count = 0;
    for (; from < to; from++) {
        count += *from == '\n';
    }
    return count;
}

static const char *unused_name(const char *wanted, const struct item *item, struct arena *arena) {
    return field_member(&item->root, wanted)
               ? unused_name(arena_format(arena, "%s_", wanted), item, arena)
               : wanted;
}

static const char *name_cold_type(const struct item *item, bool is_cpp, struct arena *arena) {
    const char *name = text_or(strrchr(item->name, ' '), item->name);
    return is_cpp ? "Cold" : arena_format(arena, "%s_cold", name + (*name == ' '));
}

/* All of the lines from the first moved member to the last. */
static void write_around(struct code *code, const struct definition *source, const char *start,
                         const char *block) {
    const char *written = start;
    FOR_EACH(member, source->members) {
        if (member->field->is_movable && member->to == member->semicolon) {
            copy_lines(code, written, start_of_remarks(&source->tokens.items[member->start]), true);
            written = end_of_remarks(&source->tokens.items[member->semicolon]);
        }
    }
    while (code->buffer.used > 0 && code_text(code)[code->buffer.used - 1] == ' ') {
        code->buffer.used--;
    }
    bool is_within_line = code->buffer.used > 0 && code_text(code)[code->buffer.used - 1] != '\n';
    write_code(code, "%s%s", is_within_line ? "\n" : "", block);
    if (*written && written[-1] != '\n') {
        copy_lines(code, written, written + strcspn(written, "\n"), true);
        write_code(code, "\n");
    }
}

struct new_lines show_redefinition(const struct definition *source, const struct item *item,
                                   const struct item_layout *layout, bool is_cpp,
                                   struct arena *arena) {
    const struct member_text *member = source->members.items;
    while (!member->field->is_movable) {
        member++;
    }
    const struct token *first = &source->tokens.items[member->start];
    const struct token *last = &source->tokens.items[last_moved(source)->semicolon];
    const char *start = starts_line(first) ? start_of_remarks(first) : start_of_line(first);
    const char *indent = starts_line(first) ? indent_of(first, arena) : "    ";
    struct new_lines lines = {first->file, first->line - count_lines(start, first->text),
                              last->line + count_lines(last->text, end_of_remarks(last) - 1)};
    if (layout->arrays.items->cold_pointer) {
        lines.cold_pointer = unused_name("cold", item, arena);
        lines.cold_type = name_cold_type(item, is_cpp, arena);
    }
    struct block_writer writer = {
        source,
        layout,
        arena,
        declare_with_remarks,
        arena_format(arena, "%sstruct %s {\n", indent, text_or(lines.cold_type, "")),
        arena_format(arena, "%s} *%s;\n", indent, text_or(lines.cold_pointer, "")),
        unused_name("padding", item, arena),
        "\n",
        indent,
        ""};
    struct code code = {0};
    write_around(&code, source, start, write_block(&writer));
    lines.text = arena_format(arena, "%s", code_text(&code));
    code_free(&code);
    return lines;
}
