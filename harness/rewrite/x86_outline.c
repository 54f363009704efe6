/* What an x86-64 instruction does to the values that addresses are made of. */
#include "base/text.h"
#include "rewrite/x86_decoder.h"

#include <string.h>

/* A compiler may keep a pointer in the low half of these. */
enum { XMM0 = R15 + 1, XMM_COUNT = 16 };

static int vector_at(const char *operand) {
    long number = text_matches(operand, "%xmm* %ymm*") ? strtol(operand + 4, NULL, 10) : XMM_COUNT;
    return number < XMM_COUNT ? XMM0 + (int)number : 0;
}

int x86_dwarf_number(int number) {
    static const int numbers[] = {
        [RAX] = 0, [RDX] = 1, [RCX] = 2, [RBX] = 3, [RSI] = 4, [RDI] = 5, [RBP] = 6, [RSP] = 7};
    return number < R8 ? numbers[number] : number < XMM0 ? 8 + number - R8 : 17 + number - XMM0;
}

/* A symbol that is added to a base may be a constant of inline assembly, which has no address. */
struct sum x86_sum_of(const struct address *address) {
    bool has_address = *address->symbol && !address->base && is_symbol(address->symbol);
    return (struct sum){address->base,
                        address->index,
                        address->scale,
                        address->displacement,
                        has_address ? address->symbol : NULL,
                        .is_unknown =
                            address->is_thread_local || (*address->symbol && !has_address)};
}

/* A register, a constant, or memory, whose word it loads into TEMPORARY. */
static struct sum value_of(struct outline *outline, const char *operand) {
    char *end = NULL;
    if (*operand == '$') {
        long long constant = strtoll(operand + 1, &end, 0); /* on Windows, a long has 32 bits */
        return (struct sum){.constant = (long)constant,
                            .is_unknown = *end || constant != (long)constant};
    }
    if (*operand == '%' && !strchr(operand, ':')) {
        int number = vector_at(operand) ? vector_at(operand) : x86_register_at(operand).number;
        return (struct sum){number, .is_unknown = !number};
    }
    /* An entry of the loader's table, or of MinGW's. */
    if (text_matches(operand, "*@GOTPCREL(* .refptr.*")) {
        operand += text_starts_with(operand, ".refptr.") ? strlen(".refptr.") : 0;
        const char *name =
            arena_format(outline->arena, "%.*s", (int)strcspn(operand, "@("), operand);
        add_effect(outline, EFFECT_SUM, TEMPORARY, (struct sum){.name = name});
    } else {
        struct address address = x86_address_of(operand, outline->arena);
        add_effect(outline, EFFECT_LOAD, TEMPORARY, x86_sum_of(&address));
    }
    return (struct sum){TEMPORARY};
}

/* What does not name all the registers that it changes. False for any other instruction. */
static bool outline_implied(struct outline *outline, const struct instruction *instruction,
                            const struct statement *statement) {
    const register_set pair = only_register(RAX) | only_register(RDX);
    const char *name = statement->name;
    if (text_matches(name, "leave*")) {
        add_effect(outline, EFFECT_SUM, RSP, (struct sum){RBP, .constant = 8});
        add_effect(outline, EFFECT_UNKNOWN, RBP, (struct sum){0});
    } else if (text_matches(name, "cltq")) {
        add_effect(outline, EFFECT_NARROW, RAX, (struct sum){RAX});
    } else if (text_matches(name, "cqto cltd cwtd")) {
        add_unknowns(outline, only_register(RDX));
    } else if (text_matches(name, "cwtl cbtw") ||
               (statement->count == 1 && text_matches(name, "mul* imul* div* idiv*"))) {
        add_unknowns(outline, *name == 'c' ? only_register(RAX) : pair);
    } else if (text_matches(name, "xchg* xadd* cmpxchg* mulx*")) {
        for (size_t i = 0; i < statement->count; i++) {
            add_unknowns(outline, only_register(x86_register_at(statement->operands[i]).number));
        }
        add_unknowns(outline, *name == 'c' ? only_register(RAX) : 0);
    } else if (statement->count == 0 && instruction->memory_count > 0 && !instruction->adjusted) {
        add_unknowns(outline, only_register(RCX) | only_register(RSI) | only_register(RDI));
    } else {
        return false;
    }
    return true;
}

/* Of an instruction with two or three operands, whose result goes to `target`. `kind` is EFFECT_SUM
 * or EFFECT_NARROW. */
static void outline_arithmetic(struct outline *outline, const struct statement *statement,
                               enum effect_kind kind, int target) {
    const char *name = statement->name, *first = statement->operands[0];
    if (text_matches(name, "lea*")) {
        struct address address = x86_address_of(first, outline->arena);
        add_effect(outline, kind, target, x86_sum_of(&address));
        return;
    }
    struct sum value = value_of(outline, first);
    bool is_constant = *first == '$' && !value.is_unknown;
    long sign = *name == 's' ? -1 : 1, constant = value.constant;
    if (text_matches(name, "movq vmovq movl mov movslq")) {
        add_effect(outline, text_matches(name, "movslq") ? EFFECT_NARROW : kind, target, value);
    } else if (text_matches(name, "addq addl subq subl")) {
        add_effect(outline, kind, target,
                   (struct sum){target, value.base, sign, sign * (int32_t)constant,
                                .is_unknown = value.is_unknown});
    } else if (text_matches(name, "xorl xorq") && value.base == target) {
        add_effect(outline, EFFECT_SUM, target, (struct sum){0});
    } else if (text_matches(name, "salq sall shlq shll") && is_constant && constant > 0 &&
               constant < 31) {
        add_effect(outline, kind, target, (struct sum){0, target, 1L << constant});
    } else if (text_matches(name, "imulq imull") && is_constant) {
        int factor = value_of(outline, statement->operands[1]).base;
        add_effect(outline, kind, target, (struct sum){0, factor, constant});
    } else if (text_matches(name, "imulq") && value.base) {
        add_effect(outline, EFFECT_PRODUCT, target, (struct sum){target, value.base});
    } else if (text_matches(name, "cmov*") && kind == EFFECT_SUM && value.base) {
        add_effect(outline, EFFECT_EITHER, target, (struct sum){target, value.base});
    } else {
        add_effect(outline, EFFECT_UNKNOWN, target, (struct sum){0});
        if (text_matches(name, "andl andq") && is_constant && constant > 0) {
            add_effect(outline, EFFECT_SUM, target, (struct sum){0, target, constant & -constant});
        }
    }
}

static void outline_register(struct outline *outline, const struct statement *statement,
                             struct general_register result) {
    const char *name = statement->name;
    enum effect_kind kind = result.bytes == 8 ? EFFECT_SUM : EFFECT_NARROW;
    if (result.bytes >= 4 && statement->count > 1) {
        outline_arithmetic(outline, statement, kind, result.number);
    } else if (result.bytes >= 4 && text_matches(name, "inc* dec*")) {
        add_effect(outline, kind, result.number,
                   (struct sum){result.number, .constant = *name == 'i' ? 1 : -1});
    } else if (text_matches(name, "negq")) {
        add_effect(outline, kind, result.number, (struct sum){0, result.number, -1});
    } else {
        add_effect(outline, EFFECT_UNKNOWN, result.number, (struct sum){0});
    }
}

static void outline_store(struct outline *outline, const struct statement *statement,
                          const struct memory_operand *operand) {
    struct sum place = x86_sum_of(&operand->address);
    if (text_matches(statement->name, "movq pushq")) {
        add_effect(outline, EFFECT_SUM, TEMPORARY, value_of(outline, statement->operands[0]));
    } else if (text_matches(statement->name, "addq subq")) {
        add_effect(outline, EFFECT_LOAD, TEMPORARY, place);
        outline_arithmetic(outline, statement, EFFECT_SUM, TEMPORARY);
    } else {
        add_effect(outline, EFFECT_OVERWRITE, (int)operand->bytes, place);
        return;
    }
    add_effect(outline, EFFECT_STORE, TEMPORARY, place);
}

static void outline_vector(struct outline *outline, const struct statement *statement, int target) {
    bool is_move =
        statement->count == 2 &&
        text_matches(statement->name + (*statement->name == 'v'), "movq movdq* movaps movups");
    if (is_move) {
        add_effect(outline, EFFECT_SUM, target, value_of(outline, statement->operands[0]));
    } else if (!text_matches(statement->name, "punpcklqdq movhps pinsrq")) {
        add_effect(outline, EFFECT_UNKNOWN, target, (struct sum){0});
    }
}

void x86_outline(struct outline *outline, const struct instruction *instruction) {
    struct statement statement =
        split_statement(x86_skip_prefixes(instruction->text), outline->arena);
    const char *name = statement.name;
    const char *last = statement.count > 0 ? statement.operands[statement.count - 1] : "";
    struct general_register result = x86_register_at(last);
    if (vector_at(last) && outline->has_words_from_vectors) {
        outline_vector(outline, &statement, vector_at(last));
    }
    for (size_t i = 0; i < instruction->memory_count; i++) {
        if (instruction->memory[i].writes) {
            outline_store(outline, &statement, &instruction->memory[i]);
        }
    }
    if (text_matches(name, "popq") && result.number) {
        add_effect(outline, EFFECT_LOAD, result.number, (struct sum){RSP});
    }
    if (instruction->adjusted) {
        add_effect(outline, EFFECT_SUM, instruction->adjusted,
                   (struct sum){instruction->adjusted, .constant = instruction->adjustment});
    } else if (!outline_implied(outline, instruction, &statement) && result.number &&
               !text_matches(name, "cmp* test* bt btw btl btq")) {
        outline_register(outline, &statement, result);
    }
}
