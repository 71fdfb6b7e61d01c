#include "symbols/instructions.h"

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

static uint64_t thumb_distance(uint64_t first, uint64_t second)
{
    uint64_t sign = field(first, 10, 1);
    uint64_t halfwords = sign << 23 | (field(~second, 13, 1) ^ sign) << 22 |
                         (field(~second, 11, 1) ^ sign) << 21 | field(first, 0, 10) << 11 |
                         field(second, 0, 11);
    return sign_extended(halfwords, 24) * 2;
}

/* bl and blx, of Thumb and then of ARM. */
static bool decode_arm(const uint8_t *code, struct call *call)
{
    uint64_t first = bfd_getl16(code), second = bfd_getl16(code + 2), word = bfd_getl32(code);
    if (first >> 11 == 0x1e && second >> 14 == 3) {
        uint64_t misalignment = field(second, 12, 1) ? 0 : call->address % 4;
        return found(call, 4, 4 - misalignment + thumb_distance(first, second));
    }
    bool is_blx = word >> 25 == 0x7d;
    return call->address % 4 == 0 && (is_blx || word >> 24 == 0xeb) &&
           found(call, 4, 8 + sign_extended(word, 24) * 4 + (is_blx ? field(word, 24, 1) * 2 : 0));
}

static uint64_t riscv_distance(uint64_t word)
{
    uint64_t distance = field(word, 31, 1) << 20 | field(word, 12, 8) << 12 |
                        field(word, 20, 1) << 11 | field(word, 21, 10) << 1;
    return sign_extended(distance, 21);
}

static uint64_t riscv_far_distance(uint64_t auipc, uint64_t jalr)
{
    return sign_extended(auipc >> 12 << 12, 32) + sign_extended(jalr >> 20, 12);
}

/* jal ra, or auipc ra and then jalr ra. */
static bool decode_riscv(const uint8_t *code, struct call *call)
{
    uint64_t word = bfd_getl32(code), next = bfd_getl32(code + 4);
    if (field(word, 0, 12) == 0x0ef)
        return found(call, 4, riscv_distance(word));
    return field(word, 0, 12) == 0x097 && field(next, 0, 20) == 0x080e7 &&
           found(call, 8, riscv_far_distance(word, next));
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

static bool decode_aarch64_jump(const uint8_t *code, struct call *jump)
{
    uint64_t word = bfd_getl32(code);
    return word >> 26 == 0x05 && found(jump, 4, sign_extended(word, 26) * 4);
}

/* b.w and b.n of Thumb, and then b of ARM. */
static bool decode_arm_jump(const uint8_t *code, struct call *jump)
{
    uint64_t first = bfd_getl16(code), second = bfd_getl16(code + 2), word = bfd_getl32(code);
    if (first >> 11 == 0x1e && (second & 0xd000) == 0x9000)
        return found(jump, 4, 4 + thumb_distance(first, second));
    if (jump->address % 4 == 0 && word >> 24 == 0xea)
        return found(jump, 4, 8 + sign_extended(word, 24) * 4);
    return first >> 11 == 0x1c && found(jump, 2, 4 + sign_extended(first, 11) * 2);
}

/* j, c.j, or auipc t1 and then jr t1. */
static bool decode_riscv_jump(const uint8_t *code, struct call *jump)
{
    uint64_t word = bfd_getl32(code), next = bfd_getl32(code + 4);
    if (field(word, 0, 12) == 0x06f)
        return found(jump, 4, riscv_distance(word));
    if ((word & 0xe003) == 0xa001) {
        uint64_t distance = field(word, 12, 1) << 11 | field(word, 8, 1) << 10 |
                            field(word, 9, 2) << 8 | field(word, 6, 1) << 7 |
                            field(word, 7, 1) << 6 | field(word, 2, 1) << 5 |
                            field(word, 11, 1) << 4 | field(word, 3, 3) << 1;
        return found(jump, 2, sign_extended(distance, 12));
    }
    return field(word, 0, 12) == 0x317 && field(next, 0, 20) == 0x30067 &&
           found(jump, 8, riscv_far_distance(word, next));
}

static bool decode_ppc64le_jump(const uint8_t *code, struct call *jump)
{
    uint64_t word = bfd_getl32(code);
    return (word & 0xfc000003) == 0x48000000 && found(jump, 4, sign_extended(word, 26));
}

/* brcl, with any condition but "never". */
static bool decode_s390_jump(const uint8_t *code, struct call *jump)
{
    return code[0] == 0xc0 && (code[1] & 0x0f) == 4 && code[1] >> 4 &&
           found(jump, 6, bfd_getb_signed_32(code + 2) * 2);
}

/* A call whose delay slot restores the window or the return address; the linker makes it a ba. */
static bool decode_sparc_jump(const uint8_t *code, struct call *jump)
{
    uint64_t word = bfd_getb32(code), slot = bfd_getb32(code + 4);
    if ((word & 0xdfc00000) == 0x10400000)
        return found(jump, 8, sign_extended(word, 19) * 4);
    if ((word & 0xdfc00000) == 0x10800000)
        return found(jump, 8, sign_extended(word, 22) * 4);
    bool restores = slot >> 30 == 2 && (field(slot, 19, 6) == 0x3d || field(slot, 25, 5) == 15);
    return restores && decode_sparc(code, jump);
}

bool may_call_through_pointer(unsigned machine, const uint8_t *code)
{
    /* Of the first four bytes, read as a little-endian word. */
    static const struct {
        unsigned machine;
        uint32_t mask, value;
    } FORMS[] = {
        {EM_X86_64, 0x38ff, 0x10ff},
        {EM_386, 0x38ff, 0x10ff},
        {EM_AARCH64, 0xfefff000, 0xd63f0000}, /* blr, with any key */
        {EM_ARM, 0xff87, 0x4780},             /* blx */
        {EM_ARM, 0x0ffffff0, 0x012fff30},
        {EM_RISCV, 0x7fff, 0x00e7}, /* jalr ra */
        {EM_RISCV, 0xf07f, 0x9002},
        {EM_PPC64, 0xffffffff, 0x4e800421}, /* bctrl */
        {EM_S390, 0xf0ff, 0xe00d},          /* basr %r14 */
        {EM_SPARCV9, 0xf8ff, 0xc09f},       /* jmpl to %o7 */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FORMS); i++) {
        if (FORMS[i].machine == machine && (bfd_getl32(code) & FORMS[i].mask) == FORMS[i].value)
            return true;
    }
    return false;
}

const struct instruction_set *instruction_set_of(unsigned machine)
{
    static const struct instruction_set KNOWN[] = {
        {EM_X86_64, 1, decode_x86_64, NULL, "\x90", 1, 5},
        {EM_386, 1, decode_x86, NULL, "\x90", 1, 5},
        {EM_AARCH64, 4, decode_aarch64, decode_aarch64_jump, "\x1f\x20\x03\xd5", 4, 4},
        {EM_ARM, 2, decode_arm, decode_arm_jump, "\x00\xbf", 2, 4},
        {EM_RISCV, 2, decode_riscv, decode_riscv_jump, "\x01\x00", 2, 4},
        {EM_PPC64, 4, decode_ppc64le, decode_ppc64le_jump, "\x00\x00\x00\x60", 4, 4},
        {EM_S390, 2, decode_s390, decode_s390_jump, "\x07\x00", 2, 6},
        {EM_SPARCV9, 4, decode_sparc, decode_sparc_jump, "\x01\x00\x00\x00", 4, 8},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(KNOWN); i++) {
        if (KNOWN[i].machine == machine)
            return &KNOWN[i];
    }
    return NULL;
}
