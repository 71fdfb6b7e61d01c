/* Read backwards, half of a long instruction cannot be told from a compressed one. A frame is
 * believed only if two instructions agree on its slot, so a stray match does no harm. */
#include "../generic/code.h"
#include "../generic/conventions.h"

#include <stdbool.h>

static struct prologue_step decode_compressed(uint32_t half)
{
    if ((half & 0xe07f) == 0xe006) { /* sd ra, n(sp) */
        long slot = code_field(half, 10, 3) << 3 | code_field(half, 7, 3) << 6;
        return (struct prologue_step){STEP_SAVES_RETURN_ADDRESS, slot};
    }
    if ((half & 0xe01f) == 0 && half) { /* addi s0, sp, n */
        long top = code_field(half, 6, 1) << 2 | code_field(half, 5, 1) << 3 |
                   code_field(half, 11, 2) << 4 | code_field(half, 7, 4) << 6;
        return (struct prologue_step){STEP_SETS_FRAME_POINTER, top - 8};
    }
    if ((half & 0xf07f) == 0x8006) /* mv xN, ra */
        return (struct prologue_step){.kind = STEP_COPIES_RETURN_ADDRESS};
    return (struct prologue_step){.kind = half == 0x8082 ? STEP_ENDS_SEARCH : STEP_OTHER};
}

static struct prologue_step decode_long(uint32_t word)
{
    if ((word & 0x81fff07f) == 0x00113023) { /* sd ra, n(sp) */
        long slot = code_field(word, 7, 5) | code_field(word, 25, 6) << 5;
        return (struct prologue_step){STEP_SAVES_RETURN_ADDRESS, slot};
    }
    if ((word & 0x800fffff) == 0x00010413) /* addi s0, sp, n */
        return (struct prologue_step){STEP_SETS_FRAME_POINTER, (long)code_field(word, 20, 11) - 8};
    if ((word & 0xfffff07f) == 0x00008013) /* mv xN, ra */
        return (struct prologue_step){.kind = STEP_COPIES_RETURN_ADDRESS};
    /* -msave-restore begins a function with a call that links through t0. */
    bool ends = word == 0x00008067 || (word & 0xff7) == 0x2e7;
    return (struct prologue_step){.kind = ends ? STEP_ENDS_SEARCH : STEP_OTHER};
}

struct prologue_step arch_decode_prologue(uintptr_t address)
{
    uint32_t word = code_word((const uint8_t *)address);
    /* The upper half of the auipc or jal that calls the hook can be anything. */
    uint32_t before = code_word((const uint8_t *)address - 2) & 0xfff;
    if (before == 0x097 || before == 0x0ef)
        return (struct prologue_step){.kind = STEP_OTHER};
    return (word & 3) == 3 ? decode_long(word) : decode_compressed(word & 0xffff);
}
