#include "base/debug/variables.h"

#include "base/debug/debug_index.h"
#include "base/debug/source_lines.h"
#include "base/text.h"

struct reader {
    const struct debug_file *file;
    struct arena *arena;
    location_step_list frame_base;
    struct function_variables found;
};

struct scope {
    range_list ranges;
    struct entry *function;
    size_t depth;
    bool is_from_library;
};

static void add_step(struct reader *reader, struct variable_location *location,
                     enum location_operation operation, uint64_t operand) {
    *LIST_APPEND(reader->arena, location->steps) =
        (struct location_step){operation, (int64_t)operand};
}

static void add_offset(struct reader *reader, struct variable_location *location, uint64_t offset) {
    add_step(reader, location, PUSH_NUMBER, offset);
    add_step(reader, location, ADD_TOP, 0);
}

/* Clang gives a loop's pointer as offset / size * size + start. */
static bool ends_in_undone_division(const location_step_list *steps) {
    const struct location_step *last = steps->count >= 3 ? &steps->items[steps->count - 3] : NULL;
    return last && last[0].operation == PUSH_NUMBER && last[1].operation == DIVIDE_BY_TOP &&
           last[2].operation == PUSH_NUMBER && last[0].operand == last[2].operand;
}

/* False for an operation that computes no address. */
static bool add_operation(struct reader *reader, struct variable_location *location,
                          struct dwarf_operation operation) {
    static const enum location_operation arithmetic[] = {
        [DW_OP_plus] = ADD_TOP,      [DW_OP_minus] = SUBTRACT_TOP, [DW_OP_mul] = MULTIPLY_TOP,
        [DW_OP_div] = DIVIDE_BY_TOP, [DW_OP_shl] = SHIFT_BY_TOP,   [DW_OP_deref] = LOAD_TOP};
    unsigned code = operation.code;
    if (code >= DW_OP_reg0 && code <= DW_OP_reg31) {
        add_step(reader, location, PUSH_REGISTER, code - DW_OP_reg0);
        location->is_value = true;
    } else if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
        add_step(reader, location, PUSH_REGISTER, code - DW_OP_breg0);
        add_offset(reader, location, operation.operand);
    } else if (code == DW_OP_fbreg) {
        FOR_EACH(step, reader->frame_base) {
            *LIST_APPEND(reader->arena, location->steps) = *step;
        }
        add_offset(reader, location, operation.operand);
    } else if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
        add_step(reader, location, PUSH_NUMBER, code - DW_OP_lit0);
    } else if (code >= DW_OP_const1u && code <= DW_OP_consts) {
        add_step(reader, location, PUSH_NUMBER, operation.operand);
    } else if (code == DW_OP_plus_uconst) {
        add_offset(reader, location, operation.operand);
    } else if (code == DW_OP_addr || code == DW_OP_call_frame_cfa) {
        add_step(reader, location, code == DW_OP_addr ? PUSH_ADDRESS : PUSH_FRAME,
                 operation.operand);
    } else if (code == DW_OP_entry_value) {
        add_step(reader, location, PUSH_ENTRY_VALUE, operation.operand - DW_OP_reg0);
    } else if (code == DW_OP_mul && ends_in_undone_division(&location->steps)) {
        location->steps.count -= 3;
    } else if (code < COUNT_OF(arithmetic) && arithmetic[code] >= ADD_TOP) {
        add_step(reader, location, arithmetic[code], 0);
    } else {
        location->is_value |= code == DW_OP_stack_value;
        return code == DW_OP_stack_value;
    }
    return true;
}

static void add_pieces(struct reader *reader, const struct local_variable *variable,
                       const struct dwarf_expression *expression, struct address_range range) {
    struct variable_location piece = {range.start, range.end, variable};
    bool is_understood = true;
    for (size_t i = 0; i <= expression->operations.count; i++) {
        const struct dwarf_operation *next =
            i < expression->operations.count ? &expression->operations.items[i] : NULL;
        if (next && next->code == DW_OP_bit_piece) {
            return;
        }
        if (next && next->code != DW_OP_piece) {
            is_understood = is_understood && add_operation(reader, &piece, *next);
            continue;
        }
        piece.is_piece = next;
        if (is_understood && piece.steps.count > 0) {
            *LIST_APPEND(reader->arena, reader->found.locations) = piece;
        }
        piece = (struct variable_location){range.start, range.end, variable,
                                           piece.offset + (next ? next->operand : 0)};
        is_understood = true;
    }
}

/* NULL for what can neither point to data nor hold any. */
static const struct debug_type *type_of_data(const struct reader *reader, struct entry *owner) {
    struct entry *type = type_of(owner);
    int tag = tag_of(peeled(type));
    return tag == 0 || tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type
               ? NULL
               : read_debug_type(reader->file, type->id);
}

static void add_variable(struct reader *reader, struct entry *entry, const struct scope *scope) {
    const struct debug_type *type =
        has_attribute(entry, DW_AT_location) ? type_of_data(reader, entry) : NULL;
    if (!type) {
        return;
    }
    struct local_variable described = {
        name_of(entry),
        type,
        scope->function->id,
        scope->depth,
        number_of(holder_of(entry, DW_AT_decl_line), DW_AT_decl_line),
        scope->is_from_library};
    const struct local_variable *variable = arena_copy(reader->arena, &described, sizeof described);
    expression_list expressions = expressions_of(entry, DW_AT_location, reader->arena);
    FOR_EACH(expression, expressions) {
        if (expression->range.end > 0) {
            add_pieces(reader, variable, expression, expression->range);
            continue;
        }
        FOR_EACH(range, scope->ranges) {
            add_pieces(reader, variable, expression, *range);
        }
    }
}

static void add_call(struct reader *reader, struct entry *entry) {
    bool is_standard = entry->tag == DW_TAG_call_site;
    const struct debug_type *type = type_of_data(
        reader, follow(entry, is_standard ? DW_AT_call_origin : DW_AT_abstract_origin));
    if (type) {
        *LIST_APPEND(reader->arena, reader->found.results) = (struct call_result){
            address_of(entry, is_standard ? DW_AT_call_return_pc : DW_AT_low_pc), type};
    }
}

static void read_scope(struct reader *reader, struct entry *entry, struct scope scope) {
    range_list ranges = ranges_of(entry, reader->arena);
    scope.ranges = ranges.count > 0 ? ranges : scope.ranges;
    if (entry->tag != DW_TAG_lexical_block) {
        scope.function = entry;
        scope.depth++;
        scope.is_from_library =
            is_library_file(file_named_by(declaration_of(entry), DW_AT_decl_file));
    }
    FOR_EACH_CHILD(child, entry) {
        if (child->tag == DW_TAG_variable || child->tag == DW_TAG_formal_parameter) {
            add_variable(reader, child, &scope);
        } else if (child->tag == DW_TAG_lexical_block || child->tag == DW_TAG_inlined_subroutine) {
            read_scope(reader, child, scope);
        } else if (child->tag == DW_TAG_call_site || child->tag == DW_TAG_GNU_call_site) {
            add_call(reader, child);
        }
    }
}

struct function_variables read_function_variables(const struct debug_file *file, uint64_t address,
                                                  struct arena *arena) {
    struct reader reader = {file, arena};
    const struct code *function = code_within(code_within(&file->code, address), address);
    if (!function) {
        return reader.found;
    }
    expression_list bases = expressions_of(function->entry, DW_AT_frame_base, arena);
    struct variable_location base = {0};
    if (bases.count == 1 && bases.items->operations.count == 1) {
        add_operation(&reader, &base, *bases.items->operations.items);
    }
    reader.frame_base = base.steps;
    read_scope(&reader, function->entry, (struct scope){0});
    LIST_SORT(reader.found.locations, compare_u64);
    return reader.found;
}

/* --- Scopes. */

static bool has_address(const struct entry *scope, uint64_t address) {
    struct arena scratch = {0};
    range_list ranges = ranges_of(scope, &scratch);
    bool found = false;
    FOR_EACH(range, ranges) {
        found |= range->start <= address && address < range->end;
    }
    arena_free(&scratch);
    return found;
}

/* A block also has the code before a variable, which is told by its line. */
static int last_declared_in(struct entry *scope, uint64_t address, int line, const char *start) {
    int last = 0;
    FOR_EACH_CHILD(child, scope) {
        int found = 0;
        if (child->tag == DW_TAG_lexical_block && has_address(child, address)) {
            found = last_declared_in(child, address, line, start);
        } else if (child->tag == DW_TAG_variable &&
                   text_starts_with(text_or(name_of(child), ""), start)) {
            found = (int)number_of(holder_of(child, DW_AT_decl_line), DW_AT_decl_line);
        }
        last = found > last && found <= line ? found : last;
    }
    return last;
}

struct declaration variable_in_scope(const struct debug_file *file, uint64_t address,
                                     const char *start) {
    struct source_frames frames = source_frames_at(file, address);
    for (size_t i = 0; i < frames.count; i++) {
        const struct source_frame *frame = &frames.items[i];
        int line = last_declared_in(entry_at(file->dwarf, frame->id), address, frame->line, start);
        if (line > 0) {
            return (struct declaration){frame->file, line};
        }
    }
    return (struct declaration){0};
}
