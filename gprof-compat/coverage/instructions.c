#include "coverage/instructions.h"

#include <bfd.h>
#include <elf.h>
#include <glib.h>

static uint64_t field(uint64_t word, unsigned low, unsigned width)
{
    return word >> low & ((UINT64_C(1) << width) - 1);
}

static uint64_t sign_extended(uint64_t value, unsigned width)
{
    uint64_t sign = UINT64_C(1) << (width - 1);
    return (field(value, 0, width) ^ sign) - sign;
}

static bool found(struct call *call, unsigned size, uint64_t distance)
{
    call->return_address = call->address + size;
    call->target = call->address + distance;
    return true;
}

static bool decode_x86(const uint8_t *code, struct call *call)
{
    return code[0] == 0xe8 && found(call, 5, 5 + bfd_getl_signed_32(code + 1));
}

/* With -fno-plt, a call goes through the GOT. */
static bool decode_x86_64(const uint8_t *code, struct call *call)
{
    if (code[0] == 0xff && code[1] == 0x15)
        return found(call, 6, 6 + bfd_getl_signed_32(code + 2));
    return decode_x86(code, call);
}

static bool decode_aarch64(const uint8_t *code, struct call *call)
{
    uint64_t word = bfd_getl32(code);
    return word >> 26 == 0x25 && found(call, 4, sign_extended(word, 26) * 4);
}

/* bl and blx, of Thumb and then of ARM. */
static bool decode_arm(const uint8_t *code, struct call *call)
{
    uint64_t first = bfd_getl16(code), second = bfd_getl16(code + 2), word = bfd_getl32(code);
    if (first >> 11 == 0x1e && second >> 14 == 3) {
        uint64_t sign = field(first, 10, 1);
        uint64_t halfwords = sign << 23 | (field(~second, 13, 1) ^ sign) << 22 |
                             (field(~second, 11, 1) ^ sign) << 21 | field(first, 0, 10) << 11 |
                             field(second, 0, 11);
        uint64_t misalignment = field(second, 12, 1) ? 0 : call->address % 4;
        return found(call, 4, 4 - misalignment + sign_extended(halfwords, 24) * 2);
    }
    bool is_blx = word >> 25 == 0x7d;
    return call->address % 4 == 0 && (is_blx || word >> 24 == 0xeb) &&
           found(call, 4, 8 + sign_extended(word, 24) * 4 + (is_blx ? field(word, 24, 1) * 2 : 0));
}

/* jal ra, or auipc ra and then jalr ra. */
static bool decode_riscv(const uint8_t *code, struct call *call)
{
    uint64_t word = bfd_getl32(code), next = bfd_getl32(code + 4);
    if (field(word, 0, 12) == 0x0ef) {
        uint64_t distance = field(word, 31, 1) << 20 | field(word, 12, 8) << 12 |
                            field(word, 20, 1) << 11 | field(word, 21, 10) << 1;
        return found(call, 4, sign_extended(distance, 21));
    }
    return field(word, 0, 12) == 0x097 && field(next, 0, 20) == 0x080e7 &&
           found(call, 8, sign_extended(word >> 12 << 12, 32) + sign_extended(next >> 20, 12));
}

static bool decode_ppc64le(const uint8_t *code, struct call *call)
{
    uint64_t word = bfd_getl32(code);
    return (word & 0xfc000003) == 0x48000001 && found(call, 4, sign_extended(word - 1, 26));
}

/* brasl %r14 */
static bool decode_s390(const uint8_t *code, struct call *call)
{
    return bfd_getb16(code) == 0xc0e5 && found(call, 6, bfd_getb_signed_32(code + 2) * 2);
}

/* The call returns past its delay slot. */
static bool decode_sparc(const uint8_t *code, struct call *call)
{
    uint64_t word = bfd_getb32(code);
    return word >> 30 == 1 && found(call, 8, sign_extended(word, 30) * 4);
}

const struct instruction_set *instruction_set_of(unsigned machine)
{
    static const struct instruction_set KNOWN[] = {
        {EM_X86_64, 1, decode_x86_64, "\x90", 1, 5},
        {EM_386, 1, decode_x86, "\x90", 1, 5},
        {EM_AARCH64, 4, decode_aarch64, "\x1f\x20\x03\xd5", 4, 4},
        {EM_ARM, 2, decode_arm, "\x00\xbf", 2, 4},
        {EM_RISCV, 2, decode_riscv, "\x01\x00", 2, 4},
        {EM_PPC64, 4, decode_ppc64le, "\x00\x00\x00\x60", 4, 4},
        {EM_S390, 2, decode_s390, "\x07\x00", 2, 6},
        {EM_SPARCV9, 4, decode_sparc, "\x01\x00\x00\x00", 4, 8},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN); i++) {
        if (KNOWN[i].machine == machine)
            return &KNOWN[i];
    }
    return NULL;
}
