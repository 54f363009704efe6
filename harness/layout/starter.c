#include "layout/starter.h"

#include "cache/costs.h"
#include "layout/systems_file.h"
#include "present/sentence.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_NUMBERS_USED = 4, LONGEST_NAME = 32, MOST_SYSTEMS = 6 };
#define LEAST_COST 0.02 /* of a function, beside all of the type's */
#define ALWAYS_USED 0.2 /* of a field's accesses, beside those of the function's most used */

/* A field of the copy, as one or more numbers. */
struct copied_field {
    const char *name, *number;
    size_t count;
};

struct starting {
    struct code *code;
    const struct type_row *type;
    struct copied_field *fields;
    struct arena *arena;
    text_list names;
    struct code stand_ins;
    double items, passes; /* over the items, in a frame or in the whole run */
};

static size_t bytes_of_number(const char *number) {
    return text_equal(number, "float") ? sizeof(float)
           : text_equal(number, "double")
               ? sizeof(double)
               : strtoul(number + strcspn(number, "123456789"), NULL, 10) / 8;
}

/* In lower case, and without namespaces or template arguments. */
static const char *short_name(const char *name, text_list *taken, struct arena *arena) {
    size_t end = strcspn(name, "<"), start = end;
    while (start > 0 && name[start - 1] != ':') {
        start--;
    }
    struct word word = format_word("%s%.*s", isalpha((unsigned char)name[start]) ? "" : "the",
                                   (int)size_min(end - start, LONGEST_NAME), name + start);
    for (char *at = word.text; *at; at++) {
        *at = (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '_');
    }
    return claim_identifier(word.text, taken, arena);
}

static void write_padding(struct starting *starting, size_t bytes, text_list *names) {
    const char *name = claim_identifier("padding", names, starting->arena);
    write_code(starting->code, "    uint8_t %s[%zu];\n", name, bytes);
    write_code(&starting->stand_ins, "CD_STANDS_FOR(%s, );\n", name);
}

/* Code can name neither bit-fields by their offset, nor two fields of a class that share a name. */
static void note_stand_in(struct starting *starting, const struct profiled_field *field,
                          const char *name, bool as_numbers) {
    bool is_nameable = !text_equal(field->type, "bits") && !strchr(field->name, ',');
    FOR_EACH(other, starting->type->fields) {
        is_nameable &= other == field || !text_equal(other->name, field->name);
    }
    struct sentence in_game = {{0}};
    if (is_nameable && as_numbers && field->parts.count > 0) {
        say_list(&in_game, &field->parts, ", ");
    } else if (is_nameable) {
        SAY(&in_game, "%s", field->name);
    }
    if (!text_equal(name, in_game.text)) {
        write_code(&starting->stand_ins, "CD_STANDS_FOR(%s, %s);\n", name, in_game.text);
    }
}

static void write_struct(struct starting *starting, const char *name) {
    const struct type_row *type = starting->type;
    text_list names = {0};
    size_t end = 0;
    write_code(starting->code, "struct %s {\n", name);
    for (size_t i = 0; i < type->fields.count; i++) {
        const struct profiled_field *field = &type->fields.items[i];
        size_t unit = field->numbers ? bytes_of_number(field->numbers) : 1;
        /* The header of --emit takes no class for a float, so one that hides its float is bytes. */
        bool as_numbers =
            field->numbers && field->offset % unit == 0 && type->bytes % unit == 0 &&
            (field->parts.count > 0 || field->bytes > unit || strstr(field->numbers, "int"));
        unit = as_numbers ? unit : 1;
        struct copied_field *copy = &starting->fields[i];
        *copy = (struct copied_field){claim_identifier(field->name, &names, starting->arena),
                                      as_numbers ? field->numbers : "uint8_t", field->bytes / unit};
        if (round_up(end, unit) < field->offset) {
            write_padding(starting, field->offset - end, &names);
        }
        note_stand_in(starting, field, copy->name, unit > 1);
        write_code(starting->code, "    %s %s%s;", copy->number, copy->name,
                   copy->count > 1 ? format_word("[%zu]", copy->count).text : "");
        bool is_class =
            strchr(text_or(field->type, ""), '<') || strstr(text_or(field->type, ""), "string");
        write_code(starting->code, is_class ? " /* the bytes of a %.*s */\n" : "\n",
                   (int)strcspn(text_or(field->type, ""), "<*"), field->type);
        end = field->offset + field->bytes;
    }
    if (end < type->bytes) {
        write_padding(starting, type->bytes - end, &names);
    }
    write_code(starting->code,
               "};\n\n#define CD_STRUCT struct %s\n#include <cacheduel/layout.h>\n\n", name);
    if (*code_text(&starting->stand_ins)) {
        write_code(starting->code,
                   "/* The names of these fields in your game, by which the header of --emit "
                   "checks its struct. */\n%s\n",
                   code_text(&starting->stand_ins));
    }
    code_free(&starting->stand_ins);
}

static const struct copied_field *copy_of(const struct starting *starting, const char *name) {
    size_t i = 0;
    while (!text_equal(starting->type->fields.items[i].name, name)) {
        i++;
    }
    return &starting->fields[i];
}

/* A large array is used at its start only. */
static size_t numbers_used(const struct copied_field *field) {
    return field->count <= MOST_NUMBERS_USED ? field->count : 1;
}

static double visits_of(const struct starting *starting, const struct field_accesses *field) {
    return fmax(field->reads, field->writes) / (double)numbers_used(copy_of(starting, field->name));
}

static double most_visits(const struct starting *starting, const struct type_use *use) {
    double most = 0;
    FOR_EACH(field, use->fields) {
        most = fmax(most, visits_of(starting, field));
    }
    return most;
}

static void write_accesses(struct starting *starting, const struct type_use *use, bool writes) {
    FOR_EACH(field, use->fields) {
        const struct copied_field *copy = copy_of(starting, field->name);
        double share = visits_of(starting, field) / most_visits(starting, use);
        bool is_wanted = writes ? field->writes > 0 : field->reads > 0;
        for (size_t i = 0; is_wanted && i < numbers_used(copy); i++) {
            const char *place = arena_format(starting->arena, "u->%s%s", copy->name,
                                             copy->count > 1 ? format_word("[%zu]", i).text : "");
            struct word condition = format_word("if (++turn %% %.0f == 0) ", 1 / share);
            write_code(starting->code, "    %s", share < ALWAYS_USED ? condition.text : "");
            write_code(starting->code, writes ? "%s = sum > 1 ? 0 : 1;\n" : "sum += (float)%s;\n",
                       place);
        }
    }
}

static void write_system(struct starting *starting, const struct type_use *use) {
    const char *name = short_name(use->function, &starting->names, starting->arena);
    double share = most_visits(starting, use) / starting->items / starting->passes;
    const struct traffic *traffic = &use->traffic;
    if (2 * count_at(&traffic->scattered, 0) < count_at(&traffic->misses, 0) &&
        share > ALWAYS_USED) {
        write_code(starting->code, "\nCD_EACH(%s, u) {\n", name);
    } else {
        write_code(starting->code, "\nCD_SOME(%s, u, %.2g) {\n", name, fmin(share, MOST_SHARE));
    }
    write_code(starting->code, "    float sum = 0;\n");
    write_accesses(starting, use, false);
    write_accesses(starting, use, true);
    bool writes = false;
    FOR_EACH(field, use->fields) {
        writes |= field->writes > 0;
    }
    write_code(starting->code, "%s}\n", writes ? "" : "    found += sum > 1;\n");
}

bool write_layout_starter(struct layout_starter *starter, const struct type_row *type,
                          const struct profile_result *profile, struct arena *arena) {
    if (2 * type->fields.count > FIELD_COUNT_LIMIT || type->bytes > ITEM_BYTES_LIMIT) {
        return false;
    }
    const char *name =
        short_name(strchr(type->name, '{') ? "item" : type->name, &(text_list){0}, arena);
    *starter = (struct layout_starter){arena_format(arena, "%s_layout", name)};
    struct starting starting = {&starter->code,
                                type,
                                arena_allocate(arena, type->fields.count, sizeof *starting.fields),
                                arena,
                                .items = (double)type->items,
                                .passes = 1};
    write_code(
        starting.code,
        "/* A starter for `cacheduel layout`, from a profile.\n *\n"
        " * The struct has the size and the offsets of yours. Each system uses the same fields as "
        "one of\n"
        " * your functions, with made-up arithmetic. To choose between close layouts, put in the "
        "real code.\n"
        " *\n"
        " * A field such as a std::string stands here as plain bytes. In your game, keep such "
        "fields in an\n"
        " * array of your own: the header of --emit cannot copy them. */\n#include <stdint.h>\n\n"
        "#ifdef CACHEDUEL /* so that a build of all the .c files passes over this one */\n\n");
    write_struct(&starting, name);
    write_code(
        starting.code,
        "unsigned found, turn;\n\nCD_FILL(u, i) {\n    /* The item starts as zeros. */\n}\n");
    add_if_new(arena, &starting.names, "n"); /* the names of other parameters */
    add_if_new(arena, &starting.names, "heap");
    add_if_new(arena, &starting.names, "cache");
    add_if_new(arena, &starting.names, "threads");
    /* A vector has room for up to twice its items. */
    double visits = most_visits(&starting, type->uses.items);
    if (profile->frames == 0) {
        starting.passes = fmax(visits / starting.items, 1);
    } else if (2 * visits >= starting.items) {
        starting.items = fmin(starting.items, visits);
    }
    for (size_t i = 0; i < size_min(type->uses.count, MOST_SYSTEMS); i++) {
        const struct type_use *use = &type->uses.items[i];
        if (total_miss_cost(&use->traffic) >= LEAST_COST * total_miss_cost(&type->traffic)) {
            write_system(&starting, use);
        }
    }
    write_code(starting.code, "\n#endif\n");
    starter->items = (size_t)round(starting.items);
    return true;
}
