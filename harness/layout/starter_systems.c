#include "layout/starter_systems.h"

#include "layout/systems_file.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { LONGEST_NAME = 32, MOST_SYSTEMS = 8, TURNS = 64 };
#define LEAST_VISITS 0.02 /* of a function, beside those of the busiest */
#define ALWAYS_USED 0.9   /* of a system's visits */

const char *short_name(const char *name, text_list *taken, struct arena *arena) {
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

static size_t count_systems(const struct program_model *model) {
    const struct modelled_system *systems = model->systems.items;
    size_t count = 0;
    while (count < size_min(model->systems.count, MOST_SYSTEMS) &&
           systems[count].visits >= LEAST_VISITS * systems->visits) {
        count++;
    }
    return count;
}

const struct modelled_system *system_following(const struct program_model *model, size_t field) {
    for (size_t i = 0; i < count_systems(model); i++) {
        if (model->systems.items[i].link == field) {
            return &model->systems.items[i];
        }
    }
    return NULL;
}

/* A vector has room for up to twice its items. */
size_t count_model_items(const struct program_model *model) {
    double items = fmax((double)model->type->items, 1), visits = model->systems.items->visits;
    return (size_t)round(model->has_frames && 2 * visits >= items ? fmin(items, visits) : items);
}

/* Of a whole run, a frame is one pass of the busiest function. */
static double visits_per_item(const struct program_model *model,
                              const struct modelled_system *system) {
    double items = (double)count_model_items(model);
    return system->visits / (model->has_frames ? items : fmax(model->systems.items->visits, items));
}

static void write_accesses(struct code *code, const struct field_code *field, double share,
                           bool writes, const char *indent) {
    size_t turns = (size_t)round(share * TURNS);
    if (share < 0.25 / TURNS || (field->link && writes)) {
        return;
    }
    struct word condition = format_word("if (turn %% %d < %zu) ", TURNS, size_max(turns, 1));
    const char *opening = share < ALWAYS_USED ? condition.text : "";
    if (field->link) {
        write_code(code, "%s%ssum += (float)(%s != 0);\n", indent, opening, field->link);
    }
    FOR_EACH(number, field->numbers) {
        write_code(code, writes ? "%s%sSET(%s, sum);\n" : "%s%ssum += (float)%s;\n", indent,
                   opening, *number);
    }
}

static void write_visit(struct code *code, const struct program_model *model,
                        const struct modelled_system *system, const struct field_code *fields,
                        const char *indent) {
    struct code accesses = {0};
    bool always_writes = false;
    for (int writes = 0; writes <= 1; writes++) {
        for (size_t i = 0; i < model->type->fields.count; i++) {
            double share = i == system->link ? 0 : (writes ? system->writes : system->reads)[i];
            write_accesses(&accesses, &fields[i], share, writes, indent);
            always_writes |= writes && share >= ALWAYS_USED && fields[i].numbers.count > 0;
        }
    }
    write_code(code, "%sfloat sum = 0;\n%s", indent, code_text(&accesses));
    if (!always_writes) {
        write_code(code, "%sfound += sum > 1;\n", indent);
    }
    if (strstr(code_text(&accesses), "turn %")) {
        write_code(code, "%sturn += 37;\n", indent);
    }
    code_free(&accesses);
}

static void write_system(struct code *code, const struct program_model *model,
                         const struct modelled_system *system, const struct field_code *fields,
                         const char *name) {
    double share = visits_per_item(model, system);
    bool is_linked = system->link != NO_LINK;
    if (!is_linked && (!system->is_in_order || fabs(log(share)) < log(1.25))) {
        write_code(code,
                   system->is_in_order ? "\nCD_EACH(%s, u) {\n" : "\nCD_SOME(%s, u, %.2g) {\n",
                   name, fmin(share, MOST_SHARE));
        write_visit(code, model, system, fields, "    ");
        write_code(code, "}\n");
        return;
    }
    write_code(
        code,
        "\nCD_LOOP(%s) {\n    size_t n = cd_item_count(), visits = (size_t)(%.2g * (double)n);\n",
        name, share);
    if (is_linked) {
        write_code(
            code,
            "    CD_AT(u, 0);\n    for (; visits > 0; visits--, u = (CD_ITEM *)(void *)%s) {\n",
            fields[system->link].link);
    } else {
        write_code(code,
                   "    for (size_t i = 0; visits > 0; visits--, i = i + 1 < n ? i + 1 : 0) {\n"
                   "        CD_AT(u, i);\n");
    }
    write_visit(code, model, system, fields, "        ");
    write_code(code, "    }\n}\n");
}

/* Each list is a ring of all the items. */
static void write_fill(struct code *code, const struct program_model *model,
                       const struct field_code *fields) {
    write_code(code, "CD_FILL(item, i) {\n    /* The item starts as zeros. */\n");
    for (size_t i = 0; i < model->type->fields.count; i++) {
        const struct modelled_system *system = system_following(model, i);
        if (system) {
            const char *order = system->is_in_order ? "" : "cd_shuffled";
            write_code(code,
                       "    { /* A list, in %s. */\n        CD_AT(u, %s(i));\n"
                       "        CD_AT(next, %s((i + 1) %% cd_item_count()));\n"
                       "        %s = (__typeof__(%s))(void *)next;\n    }\n",
                       system->is_in_order ? "the order of memory" : "a shuffled order", order,
                       order, fields[i].link, fields[i].link);
        }
    }
    write_code(code, "}\n");
}

void write_modelled_systems(struct code *code, const struct program_model *model,
                            const struct field_code *fields, struct arena *arena) {
    static const char *const parameters[] = {"n", "heap", "cache", "threads", FIRST_PHASE};
    text_list names = {0};
    for (size_t i = 0; i < COUNT_OF(parameters); i++) {
        add_if_new(arena, &names, parameters[i]);
    }
    write_code(code, "#define SET(field, sum) field = (__typeof__(field))((sum) > 1 ? 0 : 1)\n"
                     "static unsigned found, turn;\n\n");
    write_fill(code, model, fields);
    for (size_t i = 0; i < count_systems(model); i++) {
        const struct modelled_system *system = &model->systems.items[i];
        write_system(code, model, system, fields, short_name(system->function, &names, arena));
    }
    for (size_t i = count_systems(model); i < model->systems.count; i++) {
        write_code(code, "%s// %s\n",
                   i == count_systems(model)
                       ? "\n// These functions visit fewer items, and are left out:\n"
                       : "",
                   model->systems.items[i].function);
    }
}
