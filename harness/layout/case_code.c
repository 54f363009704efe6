#include "layout/case_code.h"

#include "layout/answer_code.h"
#include "layout/field_uses.h"
#include "layout/storage_code.h"
#include "variant.h"

struct generator {
    const struct case_source *source;
    const struct item_layout *layout;
    struct arena *arena;
    struct code types, functions;
    const char *exported; /* what starts a definition that the harness looks for */
};

static bool is_named(const struct layout_array *array) {
    bool named = false;
    FOR_EACH(placed, array->fields) {
        named |= placed->field->is_named || !placed->field->parent;
    }
    return named;
}

/* What stands for the name of a placed field, after `u->`. */
static const char *path_to(const struct generator *generator, size_t index,
                           const struct item_field *field) {
    const struct layout_array *array = &generator->layout->arrays.items[index];
    if (generator->layout->kind == LAYOUT_PROBE) {
        return arena_format(generator->arena, "%s[cd_zero()]", field->identifier);
    }
    if (array->lanes > 1) {
        return arena_format(generator->arena, "cd_field_%zu[0]", field->first_leaf);
    }
    return is_plain_array(array)
               ? arena_format(generator->arena, "cd_array_%zu[0]", index)
               : arena_format(generator->arena, "cd_array_%zu[0].%s", index, field->identifier);
}

static const char *const *replace_uses(const struct generator *generator) {
    const struct systems_file *file = generator->source->file;
    const char **replacements =
        arena_allocate(generator->arena, file->tokens.count, sizeof *replacements);
    FOR_EACH(use, file->uses) {
        size_t index = 0;
        const struct placed_field *placed = find_placed(generator->layout, use->field, &index);
        if (!use->is_of_item || !placed || generator->layout->kind == LAYOUT_DECLARED) {
            continue;
        }
        size_t last = token_of_field(use, placed->field);
        for (size_t i = use->token; i < last; i++) {
            replacements[i] = "";
        }
        const char *path = path_to(generator, index, placed->field);
        replacements[last] =
            placed->field->member
                ? path
                : arena_format(generator->arena, "%s.%s", path,
                               token_text(&file->tokens.items[last], generator->arena));
    }
    return replacements;
}

static void write_item_type(struct generator *generator) {
    struct code *code = &generator->types;
    const struct item_layout *layout = generator->layout;
    if (layout->kind != LAYOUT_GENERATED) {
        write_code(code, "typedef %s cd_item;\n",
                   layout->kind == LAYOUT_PROBE ? "struct cd_layout_items" : "cd_struct");
        return;
    }
    write_code(code, "typedef struct cd_item { char cd_none;\n");
    FOR_EACH(array, layout->arrays) {
        FOR_EACH(placed, array->fields) {
            if (array->lanes > 1 && placed->field->is_named) {
                write_code(code, "__typeof__(&((struct cd_layout *)0)->%s->%s[0]) cd_field_%zu;\n",
                           array->name, placed->field->identifier, placed->field->first_leaf);
            }
        }
        if (array->lanes == 1 && is_named(array)) {
            write_code(code, "__typeof__(((struct cd_layout *)0)->%s) cd_array_%td;\n", array->name,
                       array - layout->arrays.items);
        }
    }
    write_code(code, "} cd_item;\n");
}

/* An item's place, as C expressions. */
struct position {
    const char *index, *block, *lane;
};

static struct position position_of(const struct generator *generator, const char *index) {
    return (struct position){index, arena_format(generator->arena, "%s / %d", index, BLOCK_LANES),
                             arena_format(generator->arena, "%s %% %d", index, BLOCK_LANES)};
}

/* Declares `name` as a CD_ITEM *, where the arrays are called cd_array_N. */
static void write_item(struct generator *generator, const char *name, struct position at) {
    struct code *code = &generator->functions;
    if (generator->layout->kind == LAYOUT_DECLARED) {
        write_code(code, "cd_item *%s = &cd_array_0[%s];\n", name, at.index);
        return;
    }
    write_code(code, "cd_item %s_pointers = {0", name);
    FOR_EACH(array, generator->layout->arrays) {
        ptrdiff_t index = array - generator->layout->arrays.items;
        FOR_EACH(placed, array->fields) {
            if (array->lanes > 1 && placed->field->is_named) {
                write_code(code, ", &cd_array_%td[%s].%s[%s]", index, at.block,
                           placed->field->identifier, at.lane);
            }
        }
        if (array->lanes == 1 && is_named(array)) {
            write_code(code, ", cd_array_%td + %s", index, at.index);
        }
    }
    write_code(code, "}, *%s = &%s_pointers;\n", name, name);
}

enum array_list { AS_PARAMETERS, AS_ARGUMENTS, AS_VARIABLES };

static void write_arrays(struct generator *generator, enum array_list form) {
    FOR_EACH(array, generator->layout->arrays) {
        if (is_named(array) && form != AS_ARGUMENTS) {
            write_code(
                &generator->functions, "__typeof__(((struct cd_layout *)0)->%s) %s cd_array_%td%s",
                array->name, form == AS_PARAMETERS ? "__restrict" : "",
                array - generator->layout->arrays.items, form == AS_PARAMETERS ? ", " : " = ");
        }
        if (is_named(array) && form != AS_PARAMETERS) {
            write_code(&generator->functions, "cd_all->%s%s", array->name,
                       form == AS_ARGUMENTS ? ", " : ";\n");
        }
    }
}

static void write_loop(struct generator *generator, const struct system *system) {
    struct code *code = &generator->functions;
    bool has_blocks = false;
    FOR_EACH(array, generator->layout->arrays) {
        has_blocks |= array->lanes > 1;
    }
    write_code(code, "size_t cd_i = 0;\n");
    if (has_blocks && system->picks == 0) {
        write_code(
            code,
            "for (size_t cd_block = 0; cd_block < cd_visits / %d; cd_block++, cd_i += %d) {\n"
            "#pragma GCC unroll 1\nfor (size_t cd_lane = 0; cd_lane < %d; cd_lane++) {\n",
            BLOCK_LANES, BLOCK_LANES, BLOCK_LANES);
        write_item(generator, "cd_a", (struct position){"cd_i + cd_lane", "cd_block", "cd_lane"});
        write_code(code, "%s(cd_a);\n}\n}\n", system->function);
    }
    write_code(code, "for (; cd_i < cd_visits; cd_i++) {\n");
    for (size_t k = 0; k < size_max(system->picks, 1); k++) {
        const char *index = k == 0 ? "cd_first" : "cd_second";
        write_code(code, "size_t %s = %s;\n", index,
                   system->picks ? format_word("cd_picks[%zu * cd_i + %zu]", system->picks, k).text
                                 : "cd_i");
        write_item(generator, k == 0 ? "cd_a" : "cd_b", position_of(generator, index));
    }
    write_code(code, "%s(cd_a%s);\n}\n", system->function, system->picks == 2 ? ", cd_b" : "");
}

static void write_systems(struct generator *generator) {
    struct code *code = &generator->functions;
    FOR_EACH(system, generator->source->file->systems) {
        write_code(code, "__attribute__((noinline, flatten)) static void cd_loop_%s(",
                   system->name);
        write_arrays(generator, AS_PARAMETERS);
        write_code(code, "const uint32_t *__restrict cd_picks, size_t cd_visits) {\n");
        write_loop(generator, system);
        write_code(code,
                   "}\nstatic void cd_run_%s(const struct cd_layout *cd_all, const uint32_t "
                   "*cd_picks, size_t cd_visits) {\ncd_loop_%s(",
                   system->name, system->name);
        write_arrays(generator, AS_ARGUMENTS);
        write_code(code, "cd_picks, cd_visits);\n}\n");
    }
    write_code(code, "static const struct cd_system cd_systems[] = {\n");
    FOR_EACH(system, generator->source->file->systems) {
        write_code(code, "{\"%s\", %zu, cd_run_%s},\n", system->name, system->picks, system->name);
    }
    write_code(code, "};\n");
}

/* Returns whether there are any. */
static bool write_parameters(struct generator *generator) {
    const struct case_source *source = generator->source;
    bool any = false;
    for (size_t s = 0; s < source->file->systems.count; s++) {
        const struct system *system = &source->file->systems.items[s];
        if (system->picks > 0) {
            write_code(&generator->functions,
                       "%s const struct cd_parameter_range cd_parameter_%s = {\n"
                       "{%d, \"%s\", \"%s\", cd_this_file, %zu, 0},\n"
                       "%.17g, 0, %d, \"the random %s that %s visits, as a share of n\", 0};\n",
                       generator->exported, system->name, CD_ABI_VERSION, source->pattern,
                       system->name, s, source->usage->systems[s].share, MOST_SHARE,
                       system->picks == 2 ? "pairs" : "items", system->name);
            any = true;
        }
    }
    return any;
}

static void write_case(struct generator *generator) {
    struct code *code = &generator->functions;
    const struct case_source *source = generator->source;
    const struct systems_file *file = source->file;
    write_systems(generator);
    write_answers(code, source->item, source->globals, generator->arena);
    write_code(
        code,
        "static void cd_fill_item(struct cd_layout *cd_all, size_t cd_i, cd_struct *cd_blank) {\n"
        "%scd_layout_store(cd_all, cd_i, cd_blank);\n",
        file->fill_end && !file->fills_layout ? "cd_fill(cd_blank, cd_i);\n" : "");
    if (file->fills_layout) {
        write_arrays(generator, AS_VARIABLES);
        write_item(generator, "cd_a", position_of(generator, "cd_i"));
        write_code(code, "cd_fill(cd_a, cd_i);\n");
    }
    write_code(code, "}\n");
    bool picks = write_parameters(generator);
    write_code(
        code,
        "static const struct cd_layout_code *cd_generated_code(void) {\n"
        "static const struct cd_layout_code cd_code = {sizeof(struct cd_layout), cd_layout_create, "
        "cd_layout_destroy, cd_fill_item,\n"
        "cd_layout_load, cd_answer_globals, cd_systems, %zu, cd_value_spans, cd_value_span_count, "
        "cd_used_span_count};\n"
        "return &cd_code;\n}\n"
        "%s const struct cd_case cd_case_of_layout = {\n"
        "{%d, \"%s\", \"%s\", cd_this_file, 0, cd_layout_features},\n"
        "cd_layout_case_create, %s, cd_layout_case_frame, cd_layout_case_answer, "
        "cd_layout_case_destroy, \"%s\"};\n",
        file->systems.count, generator->exported, CD_ABI_VERSION, source->pattern,
        generator->layout->name, picks ? "cd_layout_case_prepare" : "0",
        generator->layout->summary);
}

static void write_probe(struct generator *generator) {
    struct code *code = &generator->functions;
    const struct systems_file *file = generator->source->file;
    write_code(code,
               "%s void " PROBE_FILL "(cd_item *cd_a, size_t cd_i, size_t cd_count) {\n"
               "struct cd_layout cd_one = {1, cd_a, 0};\ncd_struct *cd_blank = "
               "cd_make_blank(cd_a);\ncd_items = cd_count;\n"
               "%scd_layout_store(&cd_one, 0, cd_blank);\n%s}\n",
               generator->exported,
               file->fill_end && !file->fills_layout ? "cd_fill(cd_blank, cd_i);\n" : "",
               file->fills_layout ? "cd_fill(cd_a, cd_i);\n" : "");
    write_code(code, "%s void " PROBE_VISIT "(size_t cd_i, cd_item *cd_a, cd_item *cd_b) {\n",
               generator->exported);
    FOR_EACH(system, file->systems) {
        write_code(code, "if (cd_i == %td) %s(cd_a%s);\n", system - file->systems.items,
                   system->function, system->picks == 2 ? ", cd_b" : "");
    }
    write_code(code, "}\n%s double " PROBE_SHARE "(size_t cd_i) {\nreturn ", generator->exported);
    FOR_EACH(system, file->systems) {
        if (system->picks > 0) {
            write_code(code, "cd_i == %td ? cd_share_%s : ", system - file->systems.items,
                       system->name);
        }
    }
    write_code(code,
               "1;\n}\n%s size_t " PROBE_OFFSET
               "(size_t cd_i) {\nstatic const size_t cd_offsets[] = {",
               generator->exported);
    FOR_EACH(placed, generator->layout->arrays.items->fields) {
        write_code(code, "__builtin_offsetof(cd_item, %s), ", placed->field->identifier);
    }
    write_code(code, "sizeof(cd_item)};\nreturn cd_offsets[cd_i];\n}\n");
}

bool generate_case(const struct case_source *source, const struct item_layout *layout,
                   struct recipe *recipe, struct arena *arena, struct failure *failure) {
    bool is_cpp = is_cpp_file(source->file->recipe.sources.items[0]);
    struct generator generator = {
        source, layout, arena,
        .exported = is_cpp ? "extern \"C\" __attribute__((visibility(\"default\")))"
                           : "__attribute__((visibility(\"default\")))"};
    write_code(&generator.types,
               "typedef char cd_struct_has_one_size_under_all_toolchains[sizeof(cd_struct) == %zu "
               "? 1 : -1];\n",
               source->item->root.bytes);
    write_storage(&generator.types,
                  &(struct storage_writer){{arena, "cd_layout", is_cpp}, source->item, layout});
    write_item_type(&generator);
    write_code(&generator.types, "typedef %s cd_filled_item;\n",
               source->file->fills_layout ? "cd_item" : "cd_struct");
    (layout->kind == LAYOUT_PROBE ? write_probe : write_case)(&generator);
    bool generated = generate_source(source->file,
                                     (struct additions){code_text(&generator.types),
                                                        code_text(&generator.functions),
                                                        replace_uses(&generator)},
                                     recipe, arena, failure);
    code_free(&generator.types);
    code_free(&generator.functions);
    return generated;
}
