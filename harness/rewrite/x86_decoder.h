/* Reads an x86-64 instruction in AT&T syntax. */
#ifndef HARNESS_REWRITE_X86_DECODER_H
#define HARNESS_REWRITE_X86_DECODER_H

#include "rewrite/machine.h"

enum x86_register { RAX = 1, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R15 = R8 + 7 };

/* Of all 64 bits and of the low 32, without the %. */
const char *x86_register_name(int number);
const char *x86_low_register_name(int number);

struct general_register {
    int number;
    size_t bytes;
};

/* Zeros unless the text starts with one. */
struct general_register x86_register_at(const char *text);
struct address x86_address_of(const char *operand, struct arena *arena);
const char *x86_skip_prefixes(const char *text);

/* As struct machine has them. The last three are in x86_outline.c. */
bool x86_is_prefix(const char *statement);
const char *x86_decode(struct instruction *instruction, struct arena *arena);
struct address x86_address_in(int base, struct arena *arena);
void x86_outline(struct outline *outline, const struct instruction *instruction);
struct sum x86_sum_of(const struct address *address);
int x86_dwarf_number(int number);

#endif
