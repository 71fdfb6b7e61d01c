/* Decodes the few instructions that make and leave frames. A compressed one is given as the long
 * instruction that it stands for. */
#ifndef GMON2_RISCV_INSTRUCTION_H
#define GMON2_RISCV_INSTRUCTION_H

#include <stdint.h>

enum { ZERO = 0, RA = 1, SP = 2, T0 = 5, T1 = 6, S0 = 8 };

enum operation {
    OTHER,
    ADD_CONSTANT,  /* target = source + constant; also mv and lui */
    ADD,           /* target = source + other */
    LOAD,          /* target = the word at source + constant */
    STORE,         /* the word at source + constant = other */
    BRANCH,        /* perhaps to the PC + constant */
    JUMP,          /* to the PC + constant, linking in target */
    JUMP_REGISTER, /* to source, linking in target */
    TRAP,
};

struct instruction {
    enum operation operation;
    uint8_t target, source, other;
    int32_t constant;
};

static inline unsigned instruction_length(uint32_t bits)
{
    return (bits & 3) == 3 ? 4 : 2;
}

struct instruction instruction_decode(uint32_t bits);

#endif
