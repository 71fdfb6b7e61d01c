/* clang's frames have no back chain, so only the prologue tells where the return address is. */
#include "../generic/hit.h"

enum { LONGEST_PROLOGUE = 1024, UNKNOWN_CALLER = 0 };

enum {
    AGHI_R15 = 0xa7fb,
    AGFI_R15 = 0xc2f8,
    LGR = 0xb904,
    R11_FROM_R15 = 0x00bf,
};

/* stmg %rN, %r15, n(%r15), with r11 among the registers. */
static bool saves_registers(const uint16_t *code)
{
    return (code[0] & 0xff0f) == 0xeb0f && (code[0] >> 4 & 15) <= 11 && code[1] >> 12 == 15 &&
           code[2] == 0x0024;
}

/* The loop of -fstack-clash-protection moves the SP by an amount that is not read here. */
static bool branches(uint16_t opcode)
{
    return (opcode & 0xff0f) == 0xa704 || opcode >> 8 == 0xec || opcode >> 8 == 0x07;
}

static uintptr_t caller_after(const uint16_t *save, const uint16_t *end, uintptr_t frame_pointer)
{
    static const uint8_t halfwords[] = {1, 2, 2, 3};
    uintptr_t slot = frame_pointer + (save[1] & 0xfff) + 8 * (14 - (save[0] >> 4 & 15));
    for (const uint16_t *code = save; code < end && !branches(*code);
         code += halfwords[*code >> 14])
        if (code[0] == AGHI_R15)
            slot -= (int16_t)code[1];
        else if (code[0] == AGFI_R15)
            slot -= (int32_t)((uint32_t)code[1] << 16 | code[2]);
        else if (code[0] == LGR && code[1] == R11_FROM_R15)
            return *(const uintptr_t *)slot;
    return UNKNOWN_CALLER;
}

void hook_count_from_frame(uintptr_t frame_pointer, uintptr_t callee)
{
    if (!hook_is_on())
        return;
    const uint16_t *end = (const uint16_t *)callee, *first = end - LONGEST_PROLOGUE / 2;
    const uint16_t *save = end - 3;
    while (save > first && !saves_registers(save))
        save--;
    hook_count(save > first ? caller_after(save, end, frame_pointer) : UNKNOWN_CALLER, callee);
}
