#include "arch.h"

#include "hooks.h"
#include "unwind/stub_origin.h"

void arch_leave_stub(void *context)
{
    greg_t *pc = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    *pc = (greg_t)address_behind_stub(*pc);
}

/* The two that can fault reach memory through the scratch register, and r11 takes the REX.B bit. */
static bool stub_instruction_uses_r11(uintptr_t pc)
{
    return (*(const uint8_t *)pc & 0xf1) == 0x41;
}

bool arch_leave_faulting_hook(void *context, uintptr_t fault_address)
{
    enum { LARGEST_HOOK_FRAME = 256, RED_ZONE_SIZE = 128 };
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uintptr_t pc = registers[REG_RIP];
    bool is_stack_overflow = registers[REG_RSP] - fault_address < LARGEST_HOOK_FRAME;
    if (stub_counts_at(pc) && !is_stack_overflow) {
        /* A stub that counts in r11 keeps it at the end of the red zone, unless it is free. */
        if (stub_instruction_uses_r11(pc))
            registers[REG_R11] = *(const greg_t *)(registers[REG_RSP] - RED_ZONE_SIZE);
        /* An exit has no code of its own to go back to. */
        if (stub_origin_of(pc)->address == (uintptr_t)tap_hook)
            registers[REG_RIP] = (greg_t)stub_origin_of(pc)->copy_start;
        else
            arch_leave_stub(context);
        return true;
    }
    if (pc < (uintptr_t)own_mcount || pc >= (uintptr_t)leave_hook || is_stack_overflow)
        return false;
    registers[REG_RIP] = (greg_t)leave_hook;
    return true;
}
