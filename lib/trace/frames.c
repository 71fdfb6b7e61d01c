#include "frames.h"

#include "os/kernel.h"

#include <signal.h>

static stack_t signal_stack(void)
{
    stack_t stack = {0};
    KERNEL_CALL(SYS_sigaltstack, NULL, &stack);
    return stack;
}

static bool holds(const stack_t *stack, uintptr_t frame)
{
    return frame - (uintptr_t)stack->ss_sp < stack->ss_size;
}

bool frame_is_interrupted(uintptr_t frame)
{
    stack_t stack = signal_stack();
    return (stack.ss_flags & SS_ONSTACK) && !holds(&stack, frame);
}

bool frame_is_on_idle_signal_stack(uintptr_t frame)
{
    stack_t stack = signal_stack();
    return !(stack.ss_flags & SS_ONSTACK) && holds(&stack, frame);
}
