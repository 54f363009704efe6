#include "layout/case_code.h"

#include "base/os/conventions.h"
#include "layout/answer_code.h"
#include "layout/cold_uses.h"
#include "layout/field_uses.h"
#include "layout/storage_code.h"
#include "layout/whole_code.h"
#include "variant.h"

/* The code has been through the preprocessor, and so cannot use CD_VISIBLE. */
#define EXPORTED                                                                                   \
    (ON_WINDOWS ? "__attribute__((dllexport))" : "__attribute__((visibility(\"default\")))")

struct generator {
    const struct case_source *source;
    const struct item_layout *layout;
    struct arena *arena;
    struct code types, functions;
    const char *exported; /* what starts a definition that the harness looks for */
    struct whole_writer whole;
};

static bool is_named(const struct layout_array *array) {
    bool named = false;
    FOR_EACH(placed, array->fields) {
        named |= placed->field->is_named;
    }
    return named;
}

/* What stands for the name of a placed field, after `u->`. */
static const char *path_to(const struct generator *generator, size_t index,
                           const struct item_field *field) {
    const struct layout_array *array = &generator->layout->arrays.items[index];
    if (generator->layout->kind == LAYOUT_PROBE) {
        return arena_format(generator->arena, "%s[0]", field->identifier);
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
        if (!use->is_of_item || !placed) {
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

static void write_item_of_pointers(struct generator *generator) {
    struct code *code = &generator->types;
    const struct item_layout *layout = generator->layout;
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
    write_code(code, "} cd_item, cd_item_place;\n");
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
    if (generator->layout->kind != LAYOUT_GENERATED) {
        write_code(code, "cd_item *%s = %scd_array_0[%s];\n", name,
                   generator->whole.is_on_heap ? "" : "&", at.index);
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

static void write_array(struct generator *generator, enum array_list form, size_t index,
                        const char *member) {
    const struct case_source *source = generator->source;
    bool is_only_way = !source->item->needs_whole && !source->file->finds_items_by_index;
    if (form != AS_ARGUMENTS) {
        write_code(&generator->functions,
                   "__typeof__(((struct cd_layout *)0)->%s) %s cd_array_%zu%s", member,
                   form == AS_PARAMETERS && is_only_way ? "__restrict" : "", index,
                   form == AS_PARAMETERS ? ", " : " = ");
    }
    if (form != AS_PARAMETERS) {
        write_code(&generator->functions, "cd_all->%s%s", member,
                   form == AS_ARGUMENTS ? ", " : ";\n");
    }
}

static void write_arrays(struct generator *generator, enum array_list form) {
    if (keeps_items_whole(generator->layout)) {
        write_array(generator, form, 0,
                    generator->whole.is_on_heap ? "whole.blocks" : "whole.array");
        return;
    }
    for (size_t i = 0; i < generator->layout->arrays.count; i++) {
        if (is_named(&generator->layout->arrays.items[i])) {
            write_array(generator, form, i, generator->layout->arrays.items[i].name);
        }
    }
}

/* What CD_AT calls. */
static void write_item_places(struct generator *generator) {
    struct code *code = &generator->functions;
    bool is_pointer = generator->layout->kind != LAYOUT_GENERATED;
    write_code(code,
               "static struct cd_layout cd_current;\n"
               "static void cd_use_layout(const struct cd_layout *cd_all) {\n%s}\n"
               "static inline cd_item_place cd_place_of(size_t cd_i) {\n"
               "const struct cd_layout *cd_all = &cd_current;\n",
               generator->source->file->finds_items_by_index || !generator->source->usage
                   ? "cd_current = *cd_all;\n"
                   : "");
    write_arrays(generator, AS_VARIABLES);
    write_item(generator, "cd_a", position_of(generator, "cd_i"));
    write_code(
        code,
        "return %scd_a;\n}\n"
        "static inline cd_item *cd_item_in(cd_item_place *cd_place) {\nreturn %scd_place;\n}\n",
        is_pointer ? "" : "*", is_pointer ? "*" : "");
}

/* Among gaps the struct itself has a place in each element, so pointers to it can be found. */
static void write_set_up_by_fields(struct generator *generator) {
    struct code *code = &generator->functions;
    const struct systems_file *file = generator->source->file;
    const char *room = generator->layout->kind == LAYOUT_PROBE
                           ? "cd_struct *cd_whole = (cd_struct *)(cd_all->items + cd_i);\n"
                           : "struct cd_room cd_bytes = {{0}};\n"
                             "cd_struct *cd_whole = (cd_struct *)&cd_bytes;\n";
    write_code(code,
               "static void cd_start_item(struct cd_layout *cd_all, size_t cd_i) {\n%s%s"
               "cd_layout_store(cd_all, cd_i, cd_whole);\n}\n"
               "static void cd_fill_item(struct cd_layout *cd_all, size_t cd_i) {\n",
               room, file->skips_constructor ? "" : "cd_construct(cd_whole);\n");
    if (file->fills_layout) {
        write_arrays(generator, AS_VARIABLES);
        write_item(generator, "cd_a", position_of(generator, "cd_i"));
        write_code(code, "cd_fill(cd_a, cd_i);\n");
    } else if (file->fill_end) {
        write_code(code,
                   "%scd_layout_load(cd_all, cd_i, cd_whole);\ncd_fill(cd_whole, cd_i);\n"
                   "cd_layout_store(cd_all, cd_i, cd_whole);\n",
                   room);
    }
    write_code(code, "}\n");
}

static void write_loop(struct generator *generator, const struct system *system) {
    struct code *code = &generator->functions;
    if (system->kind == SYSTEM_LOOP) {
        write_code(code, "%s();\n", system->function);
        return;
    }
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
        write_code(code, "__attribute__((noinline%s)) static void cd_visit_%s(",
                   generator->source->item->needs_whole ? "" : ", flatten", system->name);
        write_arrays(generator, AS_PARAMETERS);
        write_code(code, "const uint32_t *__restrict cd_picks, size_t cd_visits) {\n");
        write_loop(generator, system);
        write_code(code,
                   "}\nstatic void cd_run_%s(const struct cd_layout *cd_all, const uint32_t "
                   "*cd_picks, size_t cd_visits) {\ncd_visit_%s(",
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
    bool picks = write_parameters(generator);
    write_code(
        code,
        "static const struct cd_layout_code *cd_generated_code(void) {\n"
        "static const struct cd_layout_code cd_code = {sizeof(struct cd_layout), %zu, "
        "cd_layout_create, "
        "cd_layout_destroy, cd_use_layout, cd_start_item, cd_fill_item,\n"
        "cd_layout_load, cd_answer_globals, cd_systems, %zu, cd_value_spans, cd_value_span_count, "
        "cd_used_span_count};\n"
        "return &cd_code;\n}\n"
        "%s const struct cd_case cd_case_of_layout = {\n"
        "{%d, \"%s\", \"%s\", cd_this_file, 0, cd_layout_features},\n"
        "cd_layout_case_create, %s, cd_layout_case_frame, cd_layout_case_answer, "
        "cd_layout_case_destroy, \"%s\"};\n",
        source->item->root.bytes, file->systems.count, generator->exported, CD_ABI_VERSION,
        source->pattern, generator->layout->name, picks ? "cd_layout_case_prepare" : "0",
        generator->layout->summary);
}

static void write_probe(struct generator *generator) {
    struct code *code = &generator->functions;
    const struct systems_file *file = generator->source->file;
    write_code(code, "static size_t cd_probe_stride(void) {\nreturn sizeof(cd_item);\n}\n"
                     "static size_t cd_probe_offset(size_t cd_i) {\n"
                     "static const size_t cd_offsets[] = {");
    FOR_EACH(placed, generator->layout->arrays.items->fields) {
        if (placed->field->parent) {
            write_code(code, "__builtin_offsetof(cd_item, %s), ", placed->field->identifier);
        }
    }
    write_code(code, "0};\nreturn cd_offsets[cd_i];\n}\n"
                     "static double cd_probe_share(size_t cd_i) {\nreturn ");
    FOR_EACH(system, file->systems) {
        if (system->picks > 0) {
            write_code(code, "cd_i == %td ? cd_share_%s : ", system - file->systems.items,
                       system->name);
        }
    }
    write_code(code,
               "1;\n}\nstatic char *cd_probe_create(size_t cd_count) {\ncd_items = cd_count;\n"
               "if (!cd_layout_create(&cd_current, cd_count)) return 0;\n"
               "for (size_t cd_i = 0; cd_i < cd_count; cd_i++) cd_start_item(&cd_current, cd_i);\n"
               "return (char *)cd_place_of(0);\n}\n"
               "static void cd_probe_fill(size_t cd_i) {\ncd_fill_item(&cd_current, cd_i);\n}\n"
               "static void cd_probe_visit(size_t cd_s, size_t cd_i, size_t cd_k) {\n");
    static const char *const arguments[] = {"cd_place_of(cd_i)", "cd_place_of(cd_i)",
                                            "cd_place_of(cd_i), cd_place_of(cd_k)", ""};
    FOR_EACH(system, file->systems) {
        write_code(code, "if (cd_s == %td) %s(%s);\n", system - file->systems.items,
                   system->function, arguments[system->kind]);
    }
    write_code(code,
               "}\n%s void (*const " PROBE_FUNCTIONS
               "[])(void) = {\n(void (*)(void))cd_probe_stride, "
               "(void (*)(void))cd_probe_offset, (void (*)(void))cd_probe_share,\n"
               "(void (*)(void))cd_probe_create, (void (*)(void))cd_probe_fill, "
               "(void (*)(void))cd_probe_visit};\n",
               generator->exported);
}

static void write_types(struct generator *generator) {
    struct code *code = &generator->types;
    const struct case_source *source = generator->source;
    const struct item_layout *layout = generator->layout;
    if (layout->kind != LAYOUT_REDEFINED) {
        write_code(code,
                   "typedef char cd_struct_has_one_size_under_all_toolchains[sizeof(cd_struct) == "
                   "%zu ? 1 : -1];\n",
                   source->item->root.bytes);
    }
    if (keeps_items_whole(layout)) {
        write_code(code, WHOLE_ITEM_TYPES);
        write_whole_storage(code, &generator->whole);
        return;
    }
    bool is_cpp = is_in_cpp(source->file);
    write_storage(code, &(struct storage_writer){
                            {generator->arena, "cd_layout", is_cpp}, source->item, layout});
    if (layout->kind == LAYOUT_PROBE) {
        write_code(code, "typedef struct cd_layout_items cd_item, *cd_item_place;\n");
    } else {
        write_item_of_pointers(generator);
    }
    write_code(code, "typedef %s cd_filled_item;\n" ITEM_PLACE_FUNCTIONS,
               source->file->fills_layout ? "cd_item" : "cd_struct");
}

bool generate_case(const struct case_source *source, const struct item_layout *layout,
                   struct recipe *recipe, struct arena *arena, struct failure *failure) {
    bool is_cpp = is_in_cpp(source->file);
    bool is_on_heap = source->file->is_on_heap && source->usage && keeps_items_whole(layout);
    struct generator generator = {
        source,
        layout,
        arena,
        .exported = arena_format(arena, "%s%s", is_cpp ? "extern \"C\" " : "", EXPORTED),
        {source->item, source->file, layout, is_on_heap}};
    struct additions additions = {0};
    if (layout->kind == LAYOUT_REDEFINED) {
        additions = redefine_file(source->file, layout, arena);
    } else if (layout->kind != LAYOUT_DECLARED) {
        additions.replacements = replace_uses(&generator);
    }
    write_types(&generator);
    write_item_places(&generator);
    if (keeps_items_whole(layout)) {
        write_whole_set_up(&generator.functions, &generator.whole);
    } else {
        write_set_up_by_fields(&generator);
    }
    (source->usage ? write_case : write_probe)(&generator);
    additions.types = code_text(&generator.types);
    additions.functions = code_text(&generator.functions);
    additions.inlines_helpers = !source->item->needs_whole;
    bool generated = generate_source(source->file, additions, recipe, arena, failure);
    code_free(&generator.types);
    code_free(&generator.functions);
    return generated;
}
