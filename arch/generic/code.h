/* Reads instructions and their fields. */
#ifndef GMON2_GENERIC_CODE_H
#define GMON2_GENERIC_CODE_H

#include <stdint.h>

static inline uint32_t code_word_big_endian(const uint8_t *code)
{
    return (uint32_t)code[0] << 24 | code[1] << 16 | code[2] << 8 | code[3];
}

static inline uint32_t code_word(const uint8_t *code)
{
    return code[0] | code[1] << 8 | code[2] << 16 | (uint32_t)code[3] << 24;
}

static inline uint32_t code_field(uint32_t word, unsigned lowest_bit, unsigned width)
{
    return word >> lowest_bit & ((1U << width) - 1);
}

/* The lowest bits of the word, as a signed number. */
static inline int32_t code_signed(uint32_t word, unsigned width)
{
    return (int32_t)(word << (32 - width)) >> (32 - width);
}

#endif
