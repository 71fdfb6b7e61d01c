#include "../generic/code.h"
#include "../generic/conventions.h"

#include <stdbool.h>

enum { FP = 29, LR = 30, SP = 31 };

static struct prologue_step saves_at(long slot)
{
    return (struct prologue_step){STEP_SAVES_RETURN_ADDRESS, slot};
}

struct prologue_step arch_decode_prologue(uintptr_t address)
{
    uint32_t word = code_word((const uint8_t *)address);
    unsigned first = code_field(word, 0, 5), second = code_field(word, 10, 5);
    bool uses_sp = code_field(word, 5, 5) == SP;

    if ((word & 0xff400000) == 0xa9000000 && uses_sp && (first == LR || second == LR)) { /* stp */
        bool moves_sp = code_field(word, 23, 1);
        return saves_at((moves_sp ? 0 : 8 * code_field(word, 15, 7)) + (second == LR ? 8 : 0));
    }
    if ((word & 0xffc00000) == 0xf9000000 && uses_sp && first == LR) /* str x30, [sp, n] */
        return saves_at(8 * code_field(word, 10, 12));
    if ((word & 0xffe00c00) == 0xf8000c00 && uses_sp && first == LR) /* str x30, [sp, n]! */
        return saves_at(0);
    if ((word & 0xffc00000) == 0x91000000 && uses_sp && first == FP) /* add x29, sp, n */
        return (struct prologue_step){STEP_SETS_FRAME_POINTER, code_field(word, 10, 12) + 8};
    if ((word & 0xffffffe0) == 0xaa1e03e0) /* mov xN, x30 */
        return (struct prologue_step){.kind = STEP_COPIES_RETURN_ADDRESS};
    bool returns = (word & 0xfffff000) == 0xd65f0000;
    return (struct prologue_step){.kind = returns ? STEP_ENDS_SEARCH : STEP_OTHER};
}
