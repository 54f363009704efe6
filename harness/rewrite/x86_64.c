/* The code that traces on x86-64. No compiler can be asked to leave registers free here, so a twin
 * borrows two, and keeps their values in the thread's control block. */
#include "base/text.h"
#include "rewrite/x86_decoder.h"

#include <string.h>

#define CURSOR x86_register_name(writer->cursor)
#define SCRATCH x86_register_name(writer->scratch)

enum { BYTES_AHEAD = 1024 };

static struct word thread_word(const struct writer *writer, int offset) {
    return writer->is_for_windows ? format_word("%%gs:%d", WINDOWS_X86_WORDS + offset)
                                  : format_word("%%fs:%d", LINUX_X86_WORDS + offset);
}

#define KEPT_CURSOR thread_word(writer, X86_CURSOR).text
#define KEPT_LIMIT thread_word(writer, X86_LIMIT).text
#define CURSORS_VALUE thread_word(writer, X86_BORROWED).text
#define SCRATCHS_VALUE thread_word(writer, X86_BORROWED + 8).text
#define STATE thread_word(writer, X86_STATE).text

/* A function may keep data in the 128 bytes below the stack pointer. */
#define SKIP_RED_ZONE "leaq -128(%%rsp),%%rsp"
#define RESTORE_STACK "leaq 128(%%rsp),%%rsp"

/* No instruction uses these without naming them, and no unwinder needs them. On Windows, r8 has the
 * third argument of a call, which record_extent needs. */
static void choose_registers(struct writer *writer, const size_t uses[REGISTER_LIMIT]) {
    int lowest = writer->is_for_windows ? R9 : R8;
    writer->cursor = R11;
    for (int number = R10; number >= lowest; number--) {
        writer->cursor = uses[number] < uses[writer->cursor] ? number : writer->cursor;
    }
    writer->scratch = writer->cursor == R11 ? R10 : R11;
    for (int number = R10; number >= lowest; number--) {
        if (number != writer->cursor && uses[number] < uses[writer->scratch]) {
            writer->scratch = number;
        }
    }
}

static void save_flags(const struct writer *writer, bool keeps_flags) {
    if (keeps_flags) {
        WRITE(writer, SKIP_RED_ZONE "; pushfq");
    }
}

static void restore_flags(const struct writer *writer, bool keeps_flags) {
    if (keeps_flags) {
        WRITE(writer, "popfq; " RESTORE_STACK);
    }
}

static void check_switch(const struct writer *writer, size_t id, bool keeps_flags) {
    save_flags(writer, keeps_flags);
    WRITE(writer, "cmpb $0," TRACING_SYMBOL "(%%rip); jne " LABEL ENTRY "\n" LABEL "s:", id, id);
    restore_flags(writer, keeps_flags);
}

static void change_state(const struct writer *writer, enum thread_state from,
                         enum thread_state to) {
    WRITE(writer, "cmpb $%d,%s; jne 7101f; movb $%d,%s\n7101:", from, STATE, to, STATE);
}

static void enter(const struct writer *writer, size_t id, bool keeps_flags) {
    WRITE(writer, "cmpb $%d,%s; jne " LABEL "s", THREAD_IDLE, STATE, id);
    restore_flags(writer, keeps_flags);
    WRITE(writer, "movb $%d,%s; movq %%%s,%s; movq %%%s,%s; movq %s,%%%s", THREAD_RECORDING, STATE,
          CURSOR, CURSORS_VALUE, SCRATCH, SCRATCHS_VALUE, KEPT_CURSOR, CURSOR);
}

/* Gives the borrowed registers among `needed` their own values. */
static void return_registers(const struct writer *writer, register_set needed) {
    if (needed & only_register(writer->cursor)) {
        WRITE(writer, "movq %%%s,%s; movq %s,%%%s", CURSOR, KEPT_CURSOR, CURSORS_VALUE, CURSOR);
    }
    if (needed & only_register(writer->scratch)) {
        WRITE(writer, "movq %s,%%%s", SCRATCHS_VALUE, SCRATCH);
    }
}

static void take_cursor(const struct writer *writer) {
    WRITE(writer, "movq %s,%%%s", KEPT_CURSOR, CURSOR);
}

static void leave(const struct writer *writer, size_t id) {
    return_registers(writer, ~(register_set)0);
    WRITE(writer, "movb $%d,%s; jmp " LABEL ORIGINAL, THREAD_IDLE, STATE, id);
}

static void check_room(const struct writer *writer, size_t id, bool keeps_flags) {
    /* The reader's core has the buffer's lines, and takes long to give them up. */
    WRITE(writer, "prefetchw %d(%%%s)", BYTES_AHEAD, CURSOR);
    save_flags(writer, keeps_flags);
    WRITE(writer, "cmpq %s,%%%s; jae " LABEL FULL "\n" LABEL ROOMY ":", KEPT_LIMIT, CURSOR, id, id);
    restore_flags(writer, keeps_flags);
}

static void refill(const struct writer *writer, size_t id) {
    WRITE(writer, "movq %%%s,%s; " SKIP_RED_ZONE "; call " REFILL_SYMBOL "; " RESTORE_STACK, CURSOR,
          KEPT_CURSOR);
    take_cursor(writer);
    WRITE(writer, "jmp " LABEL ROOMY, id);
}

static void store(const struct writer *writer, int number, size_t word) {
    WRITE(writer, "movq %%%s,%zu(%%%s)", x86_register_name(number), 8 * word, CURSOR);
}

static void record_note(const struct writer *writer, size_t id, size_t word) {
    WRITE(writer, "leaq " LABEL NOTE "(%%rip),%%%s; movq %%%s,%zu(%%%s)", id, word, SCRATCH,
          SCRATCH, 8 * word + NOTE_BYTE, CURSOR);
}

/* Returns the register that then has the program's value of that one. */
static int fetch_register(const struct writer *writer, int number) {
    if (number != writer->cursor && number != writer->scratch) {
        return number;
    }
    WRITE(writer, "movq %s,%%%s", number == writer->cursor ? CURSORS_VALUE : SCRATCHS_VALUE,
          SCRATCH);
    return writer->scratch;
}

static void record_register(const struct writer *writer, int number, size_t word) {
    store(writer, fetch_register(writer, number), word);
}

static void record_pointer(const struct writer *writer, int number, size_t word) {
    const char *low_half = x86_low_register_name(fetch_register(writer, number));
    WRITE(writer, "movl %%%s,%zu(%%%s)", low_half, 8 * word + POINTER_BYTE, CURSOR);
}

static void record_address(const struct writer *writer, struct address address, size_t word) {
    if (address.base && !address.index && !*address.symbol && address.displacement == 0 &&
        !address.is_thread_local) {
        record_register(writer, address.base, word);
        return;
    }
    register_set needed = only_register(address.base) | only_register(address.index);
    return_registers(writer, needed);
    WRITE(writer, "leaq %s%+ld%s,%%%s", *address.symbol ? address.symbol : "0",
          address.displacement, address.registers, SCRATCH);
    if (address.is_thread_local) { /* lea ignores segments, and add would change the flags */
        return_registers(writer, only_register(writer->cursor) & ~needed);
        WRITE(writer, "movq %%fs:0,%%%s; leaq (%%%s,%%%s),%%%s", CURSOR, CURSOR, SCRATCH, SCRATCH);
    }
    if (address.is_thread_local || needed & only_register(writer->cursor)) {
        take_cursor(writer);
    }
    store(writer, writer->scratch, word);
}

static void record_lanes(const struct writer *writer, const struct memory_operand *operand,
                         size_t mask_word, size_t indices_word) {
    const char *move = operand->kind == EVENT_SIGN_LANES ? "vmovups"
                       : operand->lanes > 16             ? "kmovq"
                                                         : "kmovw";
    WRITE(writer, "%s %s,%zu(%%%s)", move, operand->mask, 8 * mask_word, CURSOR);
    if (operand->indices) {
        WRITE(writer, "vmovups %s,%zu(%%%s)", operand->indices, 8 * indices_word, CURSOR);
    }
}

static void record_extent(const struct writer *writer, const char *extent, size_t word) {
    if (writer->is_for_windows) { /* whose callers leave room for four arguments */
        WRITE(writer, "pushq %%%s; pushq %%rcx; pushq %%rdx; pushq %%r8; subq $32,%%rsp", CURSOR);
        WRITE(writer, "call %s; addq $32,%%rsp; popq %%r8; popq %%rdx; popq %%rcx", extent);
    } else {
        WRITE(writer, "pushq %%%s; pushq %%rdi; pushq %%rsi; pushq %%rdx", CURSOR);
        WRITE(writer, "call %s; popq %%rdx; popq %%rsi; popq %%rdi", extent);
    }
    WRITE(writer, "popq %%%s", CURSOR);
    store(writer, RAX, word);
}

static void advance(const struct writer *writer, size_t words) {
    WRITE(writer, "leaq %zu(%%%s),%%%s", 8 * words, CURSOR, CURSOR);
}

static void copy(const struct writer *writer, const struct instruction *instruction) {
    return_registers(writer, instruction->named);
    WRITE(writer, "%s", instruction->text);
    if (instruction->named & only_register(writer->cursor)) {
        WRITE(writer, "movq %%%s,%s", CURSOR, CURSORS_VALUE);
        take_cursor(writer);
    }
    if (instruction->named & only_register(writer->scratch)) {
        WRITE(writer, "movq %%%s,%s", SCRATCH, SCRATCHS_VALUE);
    }
}

static void branch(const struct writer *writer, const struct instruction *condition,
                   const char *label) {
    const char *name = condition ? strchr(condition->text, 'j') : "jmp";
    WRITE(writer, "%.*s %s", (int)strcspn(name, " \t"), name, label);
}

// clang-format off
#define ANY_X86_64 \
    .comment = "#", \
    .stack_pointer = RSP, \
    .frame_pointer = RBP, \
    .results = {RAX, RDX}, \
    .return_address_bytes = 8, \
    .is_prefix = x86_is_prefix, \
    .decode = x86_decode, \
    .address_in = x86_address_in, \
    .outline = x86_outline, \
    .sum_of = x86_sum_of, \
    .dwarf_number = x86_dwarf_number, \
    .choose_registers = choose_registers, \
    .check_switch = check_switch, \
    .change_state = change_state, \
    .enter = enter, \
    .leave = leave, \
    .check_room = check_room, \
    .refill = refill, \
    .record_note = record_note, \
    .record_pointer = record_pointer, \
    .record_address = record_address, \
    .record_register = record_register, \
    .record_lanes = record_lanes, \
    .record_extent = record_extent, \
    .advance = advance, \
    .copy = copy, \
    .branch = branch
// clang-format on

const struct machine x86_64_machine = {ANY_X86_64, .arguments = {RDI, RSI, RDX}};
const struct machine windows_machine = {ANY_X86_64, .arguments = {RCX, RDX, R8},
                                        .is_for_windows = true};
