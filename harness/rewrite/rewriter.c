#include "rewrite/rewriter.h"

#include "base/hash_map.h"
#include "base/os/files.h"
#include "rewrite/library_calls.h"

#include <string.h>

struct label {
    bool is_defined;
    size_t references; /* that are not yet known to be branches within its function */
    bool is_in_exception_table;
    size_t id; /* of the instruction that it is on, or 0 */
};

struct section {
    struct word current, previous, pushed;
};

struct source {
    const struct machine *machine;
    struct rewriting_options options;
    FILE *file;
    struct failure *failure;
    struct arena arena;
    text_list lines;
    struct hash_map labels;
    bool has_macros, is_from_windows_clang;

    size_t next_line, next_id;
    struct section section;
};

static bool is_from_compiler(const char *assembly) {
    return strstr(assembly, "\n\t.ident\t\"") || strstr(assembly, "\t.def\t@feat.00;");
}

/* --- Lines, labels and sections. */

static const char *without_indent(const char *line) {
    return line + strspn(line, " \t");
}

static struct label *label_named(struct source *source, const char *name, size_t length) {
    uint64_t key = length;
    for (size_t i = 0; i < length; i++) {
        key = digest_word(key, (unsigned char)name[i]);
    }
    struct label *label = map_find(&source->labels, key);
    return label ? label
                 : map_put(&source->labels, key, arena_allocate(&source->arena, 1, sizeof *label));
}

/* 0 unless the line starts with a label. */
static size_t label_length(const char *line) {
    size_t length = *line == '"' ? 2 + strcspn(line + 1, "\"") : strcspn(line, " \t:#/,;");
    return *line && line[length - (length > 0)] && line[length] == ':' ? length : 0;
}

static bool is_comment(const struct source *source, const char *line) {
    return !*line || *line == '#' || text_starts_with(line, source->machine->comment);
}

static bool is_inline_mark(const char *line, const char *mark) {
    line = without_indent(line);
    return strspn(line, "#/") > 0 && text_equal(line + strspn(line, "#/"), mark);
}

/* Returns whether the line changes the section. Long names are cut, which does no harm: a function
 * leaves its section only for its data. */
static bool follow_section(struct section *section, const char *line) {
    if (*line != '.' ||
        !text_matches(line, ".section* .text* .data* .bss* .pushsection* .popsection* .previous* "
                            ".seh_handlerdata") ||
        label_length(line) > 0) {
        return false;
    }
    struct section before = *section;
    const char *name = text_matches(line, ".section* .pushsection*")
                           ? without_indent(line + strcspn(line, " \t"))
                           : line;
    section->previous = before.current;
    section->pushed = text_matches(line, ".pushsection*") ? before.current : before.pushed;
    section->current = text_matches(line, ".previous*") ? before.previous
                       : text_matches(line, ".popsection*")
                           ? before.pushed
                           : format_word("%.*s", (int)strcspn(name, ", \t"), name);
    return true;
}

static void count_references(struct source *source, const char *line, bool is_exception_table) {
    const char *end = strstr(line, source->machine->comment);
    for (const char *at = line; (at = strstr(at, ".L")) && (!end || at < end);) {
        size_t length = strspn(at, SYMBOL_CHARACTERS);
        struct label *label = label_named(source, at, length);
        label->is_in_exception_table |= is_exception_table;
        label->references += !is_exception_table;
        at += length;
    }
}

static void find_labels(struct source *source) {
    struct section section = {{".text"}};
    FOR_EACH(text, source->lines) {
        const char *line = without_indent(*text);
        if (follow_section(&section, line) || text_starts_with(section.current.text, ".debug") ||
            text_starts_with(line, ".loc")) {
            continue;
        }
        size_t length = label_length(line);
        if (length > 0) {
            label_named(source, line, length)->is_defined = true;
        } else if (text_matches(line, ".set* .equ* .weak*")) {
            const char *name = without_indent(line + strcspn(line, " \t"));
            label_named(source, name, strspn(name, SYMBOL_CHARACTERS))->is_defined = true;
        }
        source->has_macros |=
            text_starts_with(line, ".macro") || text_starts_with(line, ".include");
        count_references(
            source, line + length,
            text_matches(section.current.text, "*except_table* .seh_handlerdata .xdata*"));
    }
}

/* --- Reads one function. */

struct function_reader {
    struct source *source;
    struct arena arena;
    struct function function;
    struct word section;
    LIST_OF(struct label *) labels; /* in the order of their instructions */
    const char *prefixes;           /* of the instruction to come, or NULL */
    struct instruction *sequence;   /* which takes all up to the next call, or NULL */
    const char *obstacle;
};

static void add_step(struct function_reader *reader, struct instruction instruction) {
    struct function *function = &reader->function;
    struct code_step *step = LIST_APPEND(&reader->arena, function->steps);
    *step = (struct code_step){instruction, reader->source->next_id++, function->after, NO_STEP};
    LIST_RESET(function->after);
    if (instruction.lasts_until_call) {
        step->instruction = (struct instruction){instruction.text, FLOW_OPAQUE};
        reader->sequence = &step->instruction;
    }
}

static void add_opaque(struct function_reader *reader, const char *text) {
    if (reader->prefixes) {
        text = arena_format(&reader->arena, "%s\n%s", reader->prefixes, text);
        reader->prefixes = NULL;
    }
    if (reader->sequence) {
        reader->sequence->text =
            arena_format(&reader->arena, "%s\n%s", reader->sequence->text, text);
    } else {
        add_step(reader, (struct instruction){text, FLOW_OPAQUE});
    }
}

/* A DLL's function may be called through a register, so its place in the loader's table is what is
 * replaced. */
static const char *with_hooked_import(struct function_reader *reader, const char *text) {
    const char *import = strstr(text, IMPORT_PREFIX);
    if (!import || !reader->source->options.is_for_profile) {
        return text;
    }
    const char *name = import + strlen(IMPORT_PREFIX);
    return is_allocator(format_word("%.*s", (int)strspn(name, SYMBOL_CHARACTERS), name).text,
                        reader->source->machine)
               ? arena_format(&reader->arena, "%.*s" HOOK_PREFIX "%s", (int)(import - text), text,
                              import)
               : text;
}

static void add_instruction(struct function_reader *reader, const char *text) {
    const struct machine *machine = reader->source->machine;
    text = with_hooked_import(reader, text);
    bool is_prefix = machine->is_prefix(text);
    if (reader->prefixes) {
        text = arena_format(&reader->arena, "%s; %s", reader->prefixes, text);
    }
    reader->prefixes = is_prefix ? text : NULL;
    if (is_prefix) {
        return;
    }
    struct instruction instruction = {text};
    const char *obstacle = machine->decode(&instruction, &reader->arena);
    reader->obstacle = text_or(reader->obstacle, obstacle);
    if (!reader->sequence) {
        add_step(reader, instruction);
        return;
    }
    add_opaque(reader, text);
    if (instruction.flow == FLOW_CALL) {
        reader->sequence = NULL;
    }
}

/* Without its comment. A line may have several. */
static text_list statements_in(struct function_reader *reader, const char *line) {
    const char *comment = strstr(line, reader->source->machine->comment);
    char *rest = arena_format(&reader->arena, "%.*s",
                              (int)(comment ? (size_t)(comment - line) : strlen(line)), line);
    text_list statements = {0};
    for (char *statement; (statement = text_split(&rest, ';'));) {
        for (size_t length = strlen(statement);
             length > 0 && strchr(" \t\r", statement[length - 1]);) {
            statement[--length] = '\0';
        }
        if (*without_indent(statement)) {
            *LIST_APPEND(&reader->arena, statements) = without_indent(statement);
        }
    }
    return statements;
}

static bool is_lone_label(const struct source *source, const char *line) {
    return label_length(line) > 0 &&
           is_comment(source, without_indent(line + label_length(line) + 1));
}

/* Whether a directive puts bytes among the instructions. */
static bool is_data(const char *line) {
    return text_matches(
        line, ".byte* .value* .short* .hword* .word* .long* .quad* .xword* .inst* .2byte* "
              ".4byte* .8byte* .asci* .string* .zero* .skip* .space* .fill* .nops*");
}

/* So that nothing but a return arrives where a return is marked. */
static void set_apart_from_call(struct function_reader *reader, const struct label *label) {
    const struct function *function = &reader->function;
    if (function->options.is_for_profile && label->references > 0 && function->steps.count > 0 &&
        function->steps.items[function->steps.count - 1].instruction.flow == FLOW_CALL) {
        add_step(reader, (struct instruction){""});
    }
}

static void read_line(struct function_reader *reader, const char *text) {
    struct source *source = reader->source;
    const char *line = without_indent(text);
    bool is_code = !follow_section(&source->section, line) &&
                   text_equal(source->section.current.text, reader->section.text) &&
                   !is_comment(source, line);
    if (is_code && is_lone_label(source, line)) {
        struct label *label = label_named(source, line, label_length(line));
        set_apart_from_call(reader, label);
        label->id = reader->sequence ? 0 : source->next_id;
        *LIST_APPEND(&reader->arena, reader->labels) = label;
    } else if (is_code && (label_length(line) > 0 || is_data(line))) {
        add_opaque(reader, text);
        return;
    } else if (is_code && *line != '.') {
        text_list statements = statements_in(reader, line);
        FOR_EACH(statement, statements) {
            add_instruction(reader, *statement);
        }
        return;
    }
    if (reader->sequence) {
        add_opaque(reader, text);
    } else {
        *LIST_APPEND(&reader->arena, reader->function.after) = text;
    }
}

/* GCC's own marks for the debugger may come before it says that the inline assembly has ended. */
static bool is_compilers_mark(const struct source *source, const char *line) {
    return text_matches(line, ".loc* .file* .cfi_*") ||
           (is_lone_label(source, line) &&
            text_matches(line, ".LVL* .LBB* .LBE* .LBI* .LEH* .Ltmp*"));
}

/* Whether it is only instructions that follow each other, and so can be repeated in a twin. */
static bool is_straight(struct function_reader *reader, const char *line) {
    const struct machine *machine = reader->source->machine;
    if (is_comment(reader->source, line) || is_compilers_mark(reader->source, line)) {
        return !text_matches(line, ".cfi_startproc*");
    }
    bool straight = !reader->source->has_macros && !strstr(line, "/*");
    text_list statements = statements_in(reader, line);
    FOR_EACH(statement, statements) {
        struct instruction instruction = {*statement};
        straight &= label_length(*statement) == 0 && !strchr(*statement, '=') &&
                    (machine->is_prefix(*statement) ||
                     (**statement != '.' && !machine->decode(&instruction, &reader->arena) &&
                      instruction.flow == FLOW_ON && !instruction.starts_exclusive &&
                      !instruction.lasts_until_call));
    }
    return straight;
}

static void read_inline_assembly(struct function_reader *reader) {
    struct source *source = reader->source;
    const char *const *lines = source->lines.items;
    size_t first = source->next_line, end = first;
    bool straight = true;
    for (; end < source->lines.count && !is_inline_mark(lines[end], "NO_APP"); end++) {
        straight &= is_straight(reader, without_indent(lines[end]));
    }
    source->next_line = end + (end < source->lines.count);
    while (!straight && end > first &&
           (is_compilers_mark(source, without_indent(lines[end - 1])) ||
            is_comment(source, without_indent(lines[end - 1]))) &&
           !text_matches(without_indent(lines[end - 1]), ".cfi_*")) {
        end--;
    }
    for (size_t i = first; i < source->next_line; i++) {
        (straight || i >= end ? read_line : add_opaque)(reader, lines[i]);
    }
    if (reader->prefixes) {
        add_opaque(reader, "");
    }
}

/* --- Connects the steps of a function. */

static void connect_step(struct function_reader *reader, struct code_step *step) {
    struct source *source = reader->source;
    struct instruction *instruction = &step->instruction;
    struct label *label = label_named(source, instruction->target, strlen(instruction->target));
    size_t index = label->id - reader->function.steps.items->id;
    if (instruction->flow != FLOW_CALL && label->id > 0 && index < reader->function.steps.count) {
        step->target = index;
        reader->function.steps.items[index].is_target = true;
        label->references -= label->references > 0;
    } else if (!label->is_defined) {
        step->is_hooked =
            source->options.is_for_profile && is_allocator(instruction->target, source->machine);
        if (instruction->flow != FLOW_BRANCH) {
            size_t own_accesses = instruction->memory_count;
            add_library_accesses(instruction, source->machine, &reader->arena);
            step->is_library_call = instruction->memory_count > own_accesses;
        }
    }
}

/* An exception table names the ends of ranges too, but nothing falls into a landing pad. */
static void connect_steps(struct function_reader *reader) {
    struct function *function = &reader->function;
    FOR_EACH(step, function->steps) {
        if (step->instruction.target) {
            connect_step(reader, step);
        }
    }
    FOR_EACH(label, reader->labels) {
        size_t index =
            function->steps.count > 0 ? (*label)->id - function->steps.items->id : NO_STEP;
        if (index < function->steps.count) {
            bool is_landing_pad = (*label)->is_in_exception_table && index > 0 &&
                                  function->steps.items[index - 1].instruction.flow > FLOW_BRANCH;
            function->steps.items[index].is_reached_otherwise |=
                (*label)->references > 0 || is_landing_pad;
            function->steps.items[index].is_landing_pad |= is_landing_pad;
        }
        (*label)->id = 0;
    }
}

/* On Windows, Clang tells the unwinder nothing of a function that has no frame. */
static bool starts_function(const struct source *source, const char *line) {
    return text_matches(line, source->is_from_windows_clang     ? ".Lfunc_begin*"
                              : source->machine->is_for_windows ? ".seh_proc*"
                                                                : ".cfi_startproc*");
}

static bool ends_function(const struct source *source, const char *line) {
    return source->is_from_windows_clang     ? strstr(line, "-- End function") != NULL
           : source->machine->is_for_windows ? text_starts_with(line, ".seh_endproc")
                                             : text_starts_with(line, ".cfi_endproc");
}

/* From after its start to its end. GCC puts the name of a cold part within. */
static bool rewrite_function(struct source *source, const char *name) {
    struct function_reader reader = {source, .function = {name, source->options},
                                     .section = source->section.current};
    for (bool has_ended = false; !has_ended && source->next_line < source->lines.count;) {
        const char *text = source->lines.items[source->next_line++], *line = without_indent(text);
        has_ended = ends_function(source, line);
        if (reader.function.steps.count == 0 && label_length(line) > 0 &&
            !strchr(".0123456789", *line)) {
            reader.function.name =
                arena_format(&reader.arena, "%.*s", (int)label_length(line), line);
        }
        if (is_inline_mark(line, "APP")) {
            read_inline_assembly(&reader);
        } else {
            read_line(&reader, text);
        }
    }
    connect_steps(&reader);
    write_function(&reader.function, source->machine, source->file, &reader.arena);
    source->next_id++; /* for the function's end */
    bool is_traceable =
        !reader.obstacle || FAIL(source->failure, "cannot trace %s, since %s",
                                 text_or(reader.function.name, "a function"), reader.obstacle);
    arena_free(&reader.arena);
    return is_traceable;
}

/* --- The file. */

/* Clang 19 gives an empty section of C++ code a type at which the GNU assembler warns. */
static void copy_line(const char *text, FILE *file) {
    const char *type = strstr(text, "llvm_linker_options");
    if (type && text_starts_with(without_indent(text), ".section")) {
        fprintf(file, "%.*sprogbits\n", (int)(type - text), text);
    } else {
        fprintf(file, "%s\n", text);
    }
}

static bool rewrite_lines(struct source *source) {
    const char *name = NULL;
    bool is_inline = false;
    while (source->next_line < source->lines.count) {
        const char *text = source->lines.items[source->next_line++], *line = without_indent(text);
        copy_line(text, source->file);
        if (follow_section(&source->section, line) ||
            text_starts_with(source->section.current.text, ".debug")) {
            continue;
        }
        if (is_comment(source, line)) {
            is_inline |= is_inline_mark(line, "APP") || strstr(line, "Start of file scope inline");
            is_inline &=
                !is_inline_mark(line, "NO_APP") && !strstr(line, "End of file scope inline");
        } else if (label_length(line) > 0 && *line != '.') {
            name = arena_format(&source->arena, "%.*s", (int)label_length(line), line);
        } else if (!is_inline && text_starts_with(line, ".intel_syntax")) {
            return FAIL(source->failure,
                        "cannot trace assembly in Intel syntax; leave out -masm=intel");
        } else if (!is_inline && starts_function(source, line)) {
            if (!rewrite_function(source, name)) {
                return false;
            }
            name = NULL;
        }
    }
    return true;
}

/* Takes the text apart in place. */
static bool rewrite_assembly(char *assembly, struct rewriting_options options, FILE *file,
                             struct failure *failure) {
    struct source source = {options.machine,
                            options,
                            file,
                            failure,
                            .is_from_windows_clang = options.machine->is_for_windows &&
                                                     strstr(assembly, "# -- Begin function"),
                            .next_id = 1,
                            .section = {{".text"}}};
    while (assembly) {
        *LIST_APPEND(&source.arena, source.lines) = text_split(&assembly, '\n');
    }
    find_labels(&source);
    bool is_rewritten = rewrite_lines(&source);
    fputs(options.machine->is_for_windows ? "" : ".hidden " TRACING_SYMBOL "\n", file);
    map_free(&source.labels);
    arena_free(&source.arena);
    return is_rewritten;
}

/* Clang's comments on debug information may have zero bytes, which would end the text. On Windows,
 * lines end in CRLF. */
static char *read_assembly(const char *path, struct failure *failure) {
    size_t size = 0;
    char *text = path ? file_read(path, &size, failure) : stream_read(stdin, &size);
    size_t kept = 0;
    for (size_t i = 0; text && i <= size; i++) {
        bool is_kept = text[i] != '\r' || text[i + 1] != '\n';
        text[kept] = (char)(text[i] || i == size ? text[i] : ' ');
        kept += is_kept;
    }
    return text;
}

bool rewrite_file(const char *from, const char *to, struct rewriting_options options,
                  struct failure *failure) {
    char *assembly = read_assembly(from, failure);
    FILE *file = assembly ? fopen(to, "wb") : NULL;
    bool is_written =
        file && (is_from_compiler(assembly)
                     ? options.machine && rewrite_assembly(assembly, options, file, failure)
                     : fputs(assembly, file) >= 0);
    free(assembly);
    return (file && fclose(file) == 0 && is_written) ||
           (!*failure->text && FAIL(failure, "cannot write the traced assembly"));
}
