/* Reads the instructions of targets that store them in little-endian order. */
#ifndef GMON2_GENERIC_CODE_H
#define GMON2_GENERIC_CODE_H

#include <stdint.h>

static inline uint32_t code_word(const uint8_t *code)
{
    return code[0] | code[1] << 8 | code[2] << 16 | (uint32_t)code[3] << 24;
}

static inline uint32_t code_field(uint32_t word, unsigned lowest_bit, unsigned width)
{
    return word >> lowest_bit & ((1U << width) - 1);
}

#endif
