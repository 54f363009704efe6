/* Reads AArch64 instructions, and writes the code that traces them. The compiler is told to leave
 * x13 to x15 alone, so nothing is borrowed, and nothing here changes the flags. */
#include "base/storage.h"
#include "base/text.h"
#include "rewrite/machine.h"

#include <ctype.h>
#include <string.h>

/* Register xN has the number N + 1. */
enum { X0 = 1, X13 = X0 + 13, X14, X15, SP = X0 + 31 };

#define CURSOR "x13"
#define LIMIT "x14" /* only the bits that the thread block has */
#define SCRATCH "x15"
#define LOW_LIMIT "w14"
#define LOW_SCRATCH "w15"

/* --- The decoder. */

/* 0 unless the operand is a general register. */
static int register_of(const char *operand) {
    char *end = NULL;
    bool is_numbered = text_matches(operand, "x* w* X* W*") && isdigit((unsigned char)operand[1]);
    long number = is_numbered ? strtol(operand + 1, &end, 10) : 0;
    return is_numbered && !*end && number < 31 ? X0 + (int)number
           : text_equal(operand, "sp")         ? SP
                                               : 0;
}

static struct word name_of(int number) {
    return number == SP ? word_from("sp") : format_word("x%d", number - X0);
}

static bool is_immediate(const char *operand, long *value) {
    char *end = NULL;
    *value = strtol(operand + (*operand == '#'), &end, 0);
    return *operand && !*end;
}

static size_t bytes_of_letter(char letter) {
    return letter == 'b'                    ? 1
           : letter == 'h'                  ? 2
           : letter == 's' || letter == 'w' ? 4
           : letter == 'q'                  ? 16
                                            : 8;
}

/* Of {v0.4s, v1.4s}, {v0.4s - v3.4s} or {v0.s}[1]. */
static size_t bytes_in_list(const char *name, const char *list) {
    char *letter = NULL;
    const char *dash = strchr(list, '-');
    size_t lanes = strtoul(text_or(strchr(list, '.'), ".") + 1, &letter, 10), count = 1;
    for (const char *at = list; (at = strchr(at, ',')); at++) {
        count++;
    }
    if (dash) {
        size_t first = strtoul(list + strcspn(list, "0123456789"), NULL, 10);
        count += (strtoul(dash + strcspn(dash, "0123456789"), NULL, 10) - first) % 32;
    }
    return count * bytes_of_letter(*letter) * (lanes == 0 || text_matches(name, "*r") ? 1 : lanes);
}

static size_t bytes_of(const char *name, const char *data) {
    return *data == '{'                ? bytes_in_list(name, data)
           : text_matches(name, "*sw") ? 4
           : text_matches(name, "*b")  ? 1
           : text_matches(name, "*h")  ? 2
                                       : bytes_of_letter(*data);
}

static struct address address_in(int base, struct arena *arena) {
    (void)arena;
    return (struct address){base, 0, "", ""};
}

/* Of an operand such as "lsl 3" or "sxtw", which may be NULL. 0 for a shift to the right. */
static long scale_of(const char *shift) {
    long bits = 0;
    is_immediate(text_or(strchr(text_or(shift, ""), ' '), " ") + 1, &bits);
    return (shift && !text_matches(shift, "lsl* sxt* uxt*")) || bits < 0 || bits > 30 ? 0
                                                                                      : 1L << bits;
}

/* `index` is that of the operand in brackets. */
static struct address read_address(struct instruction *instruction,
                                   const struct statement *statement, size_t index,
                                   struct arena *arena) {
    const char *text = statement->operands[index];
    struct statement parts = split_statement(
        arena_format(arena, "_ %.*s", (int)strcspn(text + 1, "]"), text + 1), arena);
    struct address address = address_in(register_of(parts.operands[0]), arena);
    const char *offset = text_or(parts.operands[1], "0");
    address.index = register_of(offset);
    address.scale = scale_of(parts.operands[2]);
    if (address.index || text_matches(offset, "*zr")) {
        address.registers =
            parts.count > 2 ? arena_format(arena, "%s, %s", offset, parts.operands[2]) : offset;
    } else if (!is_immediate(offset, &address.displacement)) {
        address.symbol = offset;
    }
    instruction->named |= only_register(address.base) | only_register(address.index);
    instruction->adjustment = address.displacement;
    if (text_matches(text, "*!") ||
        (index + 1 < statement->count &&
         is_immediate(statement->operands[index + 1], &instruction->adjustment))) {
        instruction->adjusted = address.base;
    } else if (index + 1 < statement->count) {
        instruction->named |= only_register(register_of(statement->operands[index + 1]));
        instruction->overwritten |= only_register(address.base);
    }
    return address;
}

static void add_operands(struct instruction *instruction, const struct statement *statement,
                         size_t index, struct arena *arena) {
    const char *name = statement->name;
    instruction->starts_exclusive = text_matches(name, "ldx* ldax*");
    instruction->is_atomic = instruction->starts_exclusive ||
                             text_matches(name, "cas* swp* ldadd* ldclr* ldeor* ldset* ldsm* ldum* "
                                                "stadd* stclr* steor* stset* stsm* stum*");
    bool is_load = text_matches(name, "ld*"),
         is_pair = text_matches(name, "ldp* stp ldnp stnp ldxp ldaxp casp*");
    instruction->overwritten =
        is_load || instruction->is_atomic || instruction->ends_exclusive ? instruction->named : 0;
    struct address address = read_address(instruction, statement, index, arena);
    if (!address.base) { /* inline assembly may have any name for it */
        instruction->flow = FLOW_OPAQUE;
    }
    if (!address.base || instruction->ends_exclusive || text_matches(address.symbol, "*:got*")) {
        return;
    }
    for (size_t i = 0; i <= is_pair; i++) {
        const char *data = statement->operands[i];
        bool is_prefetch = text_matches(name, "prf*");
        size_t bytes = is_prefetch ? 1 : bytes_of(name, data);
        instruction->memory[instruction->memory_count++] = (struct memory_operand){
            is_prefetch ? EVENT_PREFETCH : EVENT_PLAIN,
            address,
            bytes,
            .reads = is_load || is_prefetch || instruction->is_atomic,
            .writes = !is_prefetch && (!is_load || instruction->is_atomic),
            .loaded_pointer =
                is_load && !instruction->is_atomic && bytes == 8 ? register_of(data) : 0};
        address.displacement += (long)bytes;
    }
}

static enum flow flow_of(const char *name) {
    if (text_matches(name, "svc hvc smc cpy* setp* setm* sete*")) {
        return FLOW_OPAQUE;
    }
    if (text_matches(name,
                     "b.* bc.* cb* tbz tbnz beq bne bcs bhs bcc blo bmi bpl bvs bvc bhi bls bge "
                     "blt bgt ble")) {
        return FLOW_BRANCH;
    }
    return text_matches(name, "bl blr*")        ? FLOW_CALL
           : text_matches(name, "b br bra*")    ? FLOW_JUMP
           : text_matches(name, "ret* brk udf") ? FLOW_END
                                                : FLOW_ON;
}

static bool is_prefix(const char *statement) {
    (void)statement;
    return false;
}

/* Of an instruction that has an address. */
static bool is_scalable(const struct statement *statement) {
    const char *data = statement->operands[0] + strspn(statement->operands[0], "{ ");
    return text_matches(statement->name, "prf*") ? !text_matches(statement->name, "prfm prfum")
                                                 : text_matches(data, "z* p*");
}

static const char *decode(struct instruction *instruction, struct arena *arena) {
    struct statement statement = split_statement(instruction->text, arena);
    const char *name = statement.name;
    bool is_known = name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789.")] == '\0';
    instruction->flow = is_known ? flow_of(name) : FLOW_OPAQUE;
    instruction->lasts_until_call = text_matches(instruction->text, "*:tlsdesc:* *:tlsgd:*");
    instruction->ends_exclusive = text_matches(name, "stx* stlx* clrex");
    /* The linker overwrites the nop that follows a call of __tls_get_addr. */
    instruction->is_landing_mark = text_matches(name, "bti paci* hint nop");
    if (text_matches(name, "smstart")) {
        return "it uses SME's streaming mode";
    }
    for (size_t i = 0; i < statement.count; i++) {
        const char *operand = statement.operands[i];
        if (*operand == '[' && strchr(operand, ']') && i > 0) {
            if (is_scalable(&statement)) {
                return "it uses SVE; end the flag -march or -mcpu with +nosve";
            }
            add_operands(instruction, &statement, i, arena);
            break;
        }
        instruction->named |= only_register(register_of(operand));
    }
    if (instruction->memory_count == 0 && statement.count > 0 &&
        !text_matches(name, "cmp cmn tst")) {
        instruction->overwritten |= only_register(register_of(statement.operands[0]));
    }
    bool has_target = instruction->flow == FLOW_BRANCH || text_matches(name, "b bl");
    instruction->target =
        has_target && statement.count > 0 ? statement.operands[statement.count - 1] : NULL;
    if (instruction->named & (only_register(X13) | only_register(X14) | only_register(X15))) {
        return "it uses x13, x14 or x15, which tracing needs";
    }
    return NULL;
}

/* --- The outline. A register that has a symbol's page counts as having its address. */

static int dwarf_number(int number) {
    return number - X0;
}

static struct sum sum_of(const struct address *address) {
    return (struct sum){address->base, address->index, address->scale, address->displacement,
                        .is_unknown =
                            *address->symbol && !text_matches(address->symbol, ":lo12:* #:lo12:*")};
}

/* A register or a constant, with any shift. */
static struct sum term_of(const char *operand, const char *shift, long sign) {
    struct sum term = {0, register_of(operand), sign * scale_of(shift)};
    bool is_zero = text_matches(operand, "*zr :lo12:* #:lo12:*");
    term.is_unknown =
        term.scale == 0 ||
        (!term.index && !is_zero &&
         (!is_immediate(operand, &term.constant) || term.constant != (int32_t)term.constant));
    term.constant = term.is_unknown ? 0 : term.constant * term.scale;
    return term;
}

static struct sum page_of(const char *operand, struct arena *arena) {
    if (text_matches(operand, ":got:*")) {
        return (struct sum){.name = operand + strlen(":got:")};
    }
    size_t length = strcspn(operand, "+-");
    struct sum sum = {.symbol = arena_format(arena, "%.*s", (int)length, operand)};
    sum.is_unknown = !is_symbol(sum.symbol) ||
                     (operand[length] && !is_immediate(operand + length, &sum.constant));
    return sum;
}

static void outline_arithmetic(struct outline *outline, const struct statement *statement) {
    const char *name = statement->name, *const *operands = statement->operands;
    const char *second = text_or(operands[1], ""), *third = text_or(operands[2], "");
    int target = register_of(operands[0]), left = register_of(second), right = register_of(third);
    enum effect_kind kind = *operands[0] == 'w' ? EFFECT_NARROW : EFFECT_SUM;
    struct sum sum = {.is_unknown = true};
    long number = 0;
    if (text_matches(name, "mov sxtw uxtw")) {
        sum = term_of(second, NULL, 1);
    } else if (text_matches(name, "adrp")) {
        sum = page_of(second, outline->arena);
    } else if (text_matches(name, "add adds sub subs") && left) {
        sum = term_of(third, operands[3], *name == 's' ? -1 : 1);
        sum.base = left;
    } else if (text_matches(name, "lsl sbfiz ubfiz") && is_immediate(third, &number)) {
        sum = term_of(second, format_word("lsl %ld", number).text, 1);
    } else if (text_matches(name, "mul smull umull madd smaddl umaddl") && left && right) {
        add_effect(outline, EFFECT_PRODUCT, TEMPORARY, (struct sum){left, right});
        sum = (struct sum){register_of(text_or(operands[3], "")), TEMPORARY, 1};
    } else if (text_matches(name, "csel") && kind == EFFECT_SUM) {
        kind = EFFECT_EITHER;
        sum = (struct sum){left, right};
    }
    add_effect(outline, kind, target, sum);
}

/* A load may overwrite the register that has its address. */
static void outline_transfers(struct outline *outline, const struct instruction *instruction,
                              const struct statement *statement) {
    register_set unknown = instruction->overwritten;
    for (size_t i = 0; i < instruction->memory_count; i++) {
        const struct memory_operand *operand = &instruction->memory[i];
        int data = register_of(statement->operands[i]);
        if (i == 0) {
            add_effect(outline, EFFECT_SUM, TEMPORARY, sum_of(&operand->address));
        }
        struct sum place = {TEMPORARY, .constant = (long)(i * operand->bytes)};
        if (operand->loaded_pointer) {
            add_effect(outline, EFFECT_LOAD, data, place);
            unknown &= ~only_register(data);
        } else if (operand->writes && data && operand->bytes == 8 && !instruction->is_atomic) {
            add_effect(outline, EFFECT_STORE, data, place);
        } else if (operand->writes) {
            add_effect(outline, EFFECT_OVERWRITE, (int)operand->bytes, place);
        }
    }
    add_unknowns(outline, unknown);
    if (instruction->adjusted) {
        add_effect(outline, EFFECT_SUM, instruction->adjusted,
                   (struct sum){instruction->adjusted, .constant = instruction->adjustment});
    }
}

static void outline(struct outline *outline, const struct instruction *instruction) {
    struct statement statement = split_statement(instruction->text, outline->arena);
    if (statement.count == 2 && text_matches(statement.operands[1], "[*") &&
        strstr(statement.operands[1], ":got_lo12:")) {
        struct address address =
            read_address(&(struct instruction){0}, &statement, 1, outline->arena);
        add_effect(outline, EFFECT_SUM, register_of(statement.operands[0]),
                   (struct sum){address.base});
    } else if (instruction->memory_count > 0) {
        outline_transfers(outline, instruction, &statement);
    } else if (instruction->overwritten) {
        outline_arithmetic(outline, &statement);
    }
}

/* --- The code that traces. */

static void choose_registers(struct writer *writer, const size_t uses[REGISTER_LIMIT]) {
    (void)uses;
    writer->cursor = X13;
    writer->scratch = X15;
}

static void check_switch(const struct writer *writer, size_t id, bool keeps_flags) {
    (void)keeps_flags;
    WRITE(writer, "adrp " SCRATCH ", " TRACING_SYMBOL "\nldrb " LOW_SCRATCH ", [" SCRATCH
                  ", #:lo12:" TRACING_SYMBOL "]");
    WRITE(writer, "cbz " LOW_SCRATCH ", .+8\nb " LABEL ENTRY, id);
}

static void load_state(const struct writer *writer) {
    WRITE(writer, "mrs " SCRATCH ", tpidr_el0\nldrb " LOW_LIMIT ", [" SCRATCH ", #%d]",
          AARCH64_STATE);
}

static void store_state(const struct writer *writer, enum thread_state state) {
    WRITE(writer, "mov " LOW_LIMIT ", #%d\nstrb " LOW_LIMIT ", [" SCRATCH ", #%d]", state,
          AARCH64_STATE);
}

static void change_state(const struct writer *writer, enum thread_state from,
                         enum thread_state to) {
    load_state(writer);
    WRITE(writer, "sub " LOW_LIMIT ", " LOW_LIMIT ", #%d\ncbnz " LOW_LIMIT ", .+12", from);
    store_state(writer, to);
}

static void take_place(const struct writer *writer) {
    WRITE(writer, "mrs " SCRATCH ", tpidr_el0\nldr " LIMIT ", [" SCRATCH ", #%d]", AARCH64_PLACE);
    WRITE(writer, "ubfiz " CURSOR ", " LIMIT ", #%d, #%d", CURSOR_SHIFT, CURSOR_BITS);
    WRITE(writer, "ubfx " LIMIT ", " LIMIT ", #%d, #%d", CURSOR_BITS, LIMIT_BITS);
}

/* LIMIT may have a state above its own bits. If not, this makes the thread idle. */
static void put_place(const struct writer *writer) {
    WRITE(writer, "lsr " CURSOR ", " CURSOR ", #%d", CURSOR_SHIFT);
    WRITE(writer, "orr " CURSOR ", " CURSOR ", " LIMIT ", lsl #%d", CURSOR_BITS);
    WRITE(writer, "mrs " SCRATCH ", tpidr_el0\nstr " CURSOR ", [" SCRATCH ", #%d]", AARCH64_PLACE);
}

static void enter(const struct writer *writer, size_t id, bool keeps_flags) {
    (void)keeps_flags;
    load_state(writer);
    WRITE(writer, "cbz " LOW_LIMIT ", .+8\nb " LABEL ORIGINAL, id);
    store_state(writer, THREAD_RECORDING);
    take_place(writer);
}

static void leave(const struct writer *writer, size_t id) {
    put_place(writer);
    WRITE(writer, "b " LABEL ORIGINAL, id);
}

static void check_room(const struct writer *writer, size_t id, bool keeps_flags) {
    (void)keeps_flags;
    WRITE(writer, "sub " SCRATCH ", " CURSOR ", " LIMIT ", lsl #%d", LIMIT_SHIFT);
    WRITE(writer, "tbnz " SCRATCH ", #%d, .+8", LIMIT_SHIFT + LIMIT_BITS - 1);
    WRITE(writer, "b " LABEL FULL "\n" LABEL ROOMY ":", id, id);
}

static void refill(const struct writer *writer, size_t id) {
    WRITE(writer, "orr " LIMIT ", " LIMIT ", #%d", THREAD_RECORDING << LIMIT_BITS);
    put_place(writer);
    WRITE(writer, "str x30, [sp, #-16]!\nbl " REFILL_SYMBOL "\nldr x30, [sp], #16");
    take_place(writer);
    WRITE(writer, "b " LABEL ROOMY, id);
}

static void record_register(const struct writer *writer, int number, size_t word) {
    WRITE(writer, "str %s, [" CURSOR ", #%zu]", name_of(number).text, 8 * word);
}

static void record_note(const struct writer *writer, size_t id, size_t word) {
    WRITE(writer,
          "adrp " SCRATCH ", " LABEL NOTE "\nadd " SCRATCH ", " SCRATCH ", #:lo12:" LABEL NOTE, id,
          word, id, word);
    WRITE(writer, "stur " SCRATCH ", [" CURSOR ", #%zu]", 8 * word + NOTE_BYTE);
}

static void record_pointer(const struct writer *writer, int number, size_t word) {
    WRITE(writer, "str w%d, [" CURSOR ", #%zu]", number - X0, 8 * word + POINTER_BYTE);
}

static void record_address(const struct writer *writer, struct address address, size_t word) {
    const char *offset = text_or(address.registers, text_or(address.symbol, "#0"));
    WRITE(writer, "add " SCRATCH ", %s, %s", name_of(address.base).text, offset);
    for (long shift = 0, left = labs(address.displacement); left > 0; shift += 12, left >>= 12) {
        WRITE(writer, "%s " SCRATCH ", " SCRATCH ", #%ld, lsl #%ld",
              address.displacement < 0 ? "sub" : "add", left & 0xfff, shift);
    }
    record_register(writer, X15, word);
}

static void record_extent(const struct writer *writer, const char *extent, size_t word) {
    WRITE(writer,
          "stp x0, x1, [sp, #-48]!\nstp x2, x30, [sp, #16]\nstp " CURSOR ", " LIMIT ", [sp, #32]");
    WRITE(writer, "bl %s\nldp " CURSOR ", " LIMIT ", [sp, #32]", extent);
    record_register(writer, X0, word);
    WRITE(writer, "ldp x2, x30, [sp, #16]\nldp x0, x1, [sp], #48");
}

static void advance(const struct writer *writer, size_t words) {
    WRITE(writer, "add " CURSOR ", " CURSOR ", #%zu", 8 * words);
}

static void copy(const struct writer *writer, const struct instruction *instruction) {
    WRITE(writer, "%s", instruction->text);
}

static void branch(const struct writer *writer, const struct instruction *condition,
                   const char *label) {
    if (condition) {
        int before_target = (int)(strlen(condition->text) - strlen(condition->target));
        WRITE(writer, "%.*s.+8\nb .+8", before_target, condition->text);
    }
    WRITE(writer, "b %s", label);
}

const struct machine aarch64_machine = {
    .comment = "//",
    .stack_pointer = SP,
    .frame_pointer = X0 + 29,
    .arguments = {X0, X0 + 1, X0 + 2},
    .results = {X0, X0 + 1},
    .long_function = 1000,
    .is_prefix = is_prefix,
    .decode = decode,
    .address_in = address_in,
    .outline = outline,
    .sum_of = sum_of,
    .dwarf_number = dwarf_number,
    .choose_registers = choose_registers,
    .check_switch = check_switch,
    .change_state = change_state,
    .enter = enter,
    .leave = leave,
    .check_room = check_room,
    .refill = refill,
    .record_note = record_note,
    .record_pointer = record_pointer,
    .record_address = record_address,
    .record_register = record_register,
    .record_extent = record_extent,
    .advance = advance,
    .copy = copy,
    .branch = branch,
};
