/* The outline of a traced function: how it computes its addresses, in the same few terms for every
 * processor. With it, a profiler can follow the variables of the debug information to each access.
 *
 * It lies in the module's code, at the first multiple of 8 bytes after the function's twin. */
#ifndef HARNESS_BASE_OUTLINE_FORMAT_H
#define HARNESS_BASE_OUTLINE_FORMAT_H

#include <stdint.h>

/* Registers have their numbers in DWARF, plus 1, so that 0 is none. */
enum { TEMPORARY_REGISTER = 34, OUTLINE_REGISTERS };

/* "The sum" is base + index * scale + constant. */
enum effect_kind {
    EFFECT_START,   /* the first; `constant` effects follow, and `base` is the stack pointer, which
                       is `scale` bytes below the canonical frame address */
    EFFECT_READ,    /* `target` bytes at the sum are an operand */
    EFFECT_WRITE,   /* the same */
    EFFECT_SUM,     /* target = the sum */
    EFFECT_NARROW,  /* the same in 32 bits, so that it is no pointer */
    EFFECT_PRODUCT, /* target = base * index */
    EFFECT_EITHER,  /* target = base or index */
    EFFECT_LOAD,    /* target = the word at the sum */
    EFFECT_STORE,   /* the word at the sum = target */
    EFFECT_UNKNOWN, /* target = anything */
    EFFECT_OVERWRITE, /* `target` bytes at the sum = anything */
    EFFECT_CALL,      /* target = the result */
    EFFECT_LABEL,     /* `constant` is its number; `target` is 1 if a computed jump may lead here */
    EFFECT_BRANCH,    /* may go to the label `constant` */
    EFFECT_JUMP,      /* goes there */
    EFFECT_COMPUTED_JUMP,
    EFFECT_END,
    EFFECT_KINDS
};

/* What the constant of a sum is. These are added to the kind. */
enum {
    EFFECT_KIND_MASK = 0x3f,
    CONSTANT_IS_ADDRESS = 0x40, /* in the module, counted from that member */
    CONSTANT_IS_NAME = 0x80,    /* of a global: the low bits of digest_text(0, its symbol) */
};

struct effect {
    int32_t code; /* from this member to the instruction */
    uint8_t kind, target, base, index;
    int32_t scale, constant;
};

#endif
