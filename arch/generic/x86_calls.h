/* The calls of i386 and x86-64. */
#ifndef GMON2_GENERIC_X86_CALLS_H
#define GMON2_GENERIC_X86_CALLS_H

#include <stdbool.h>
#include <stdint.h>

#define ARCH_KNOWS_CALL_TARGETS 1

enum { ARCH_LONGEST_CALL = 7 }; /* without its prefixes */

/* The bytes of the displacement that follows a ModRM byte, and its SIB byte if it has one. */
static inline unsigned x86_displacement_size(uint8_t modrm, uint8_t sib)
{
    unsigned mode = modrm >> 6, base = (modrm & 7) == 4 ? sib & 7 : modrm & 7;
    return mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
}

static inline bool x86_has_sib(uint8_t modrm)
{
    return modrm >> 6 != 3 && (modrm & 7) == 4;
}

/* Whether a call ends just before `code`. The mode is that of a port with two instruction sets. */
static inline bool arch_follows_call(const uint8_t *code, unsigned mode)
{
    (void)mode;
    for (unsigned size = 2; size <= ARCH_LONGEST_CALL; size++) {
        const uint8_t *call = code - size;
        uint8_t modrm = call[1], sib = size > 2 ? call[2] : 0;
        if (call[0] == 0xff && (modrm >> 3 & 7) == 2 &&
            size == 2 + x86_has_sib(modrm) + x86_displacement_size(modrm, sib))
            return true;
    }
    return code[-5] == 0xe8;
}

#endif
