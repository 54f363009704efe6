/* Reads an x86-64 instruction in AT&T syntax. */
#ifndef HARNESS_REWRITE_X86_DECODER_H
#define HARNESS_REWRITE_X86_DECODER_H

#include "rewrite/machine.h"

enum x86_register { RAX = 1, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R15 = R8 + 7 };

/* Of all 64 bits and of the low 32, without the %. */
const char *x86_register_name(int number);
const char *x86_low_register_name(int number);

/* As struct machine has them. */
bool x86_is_prefix(const char *statement);
const char *x86_decode(struct instruction *instruction, struct arena *arena);
struct address x86_address_in(int base, struct arena *arena);

#endif
