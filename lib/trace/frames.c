#include "frames.h"

#include "os/kernel.h"

#include <signal.h>

static bool holds(const stack_t *stack, uintptr_t frame)
{
    return frame - (uintptr_t)stack->ss_sp < stack->ss_size;
}

bool frame_is_interrupted(uintptr_t frame)
{
    stack_t stack = kernel_signal_stack();
    return (stack.ss_flags & SS_ONSTACK) && !holds(&stack, frame);
}

bool frame_is_on_idle_signal_stack(uintptr_t frame)
{
    stack_t stack = kernel_signal_stack();
    return !(stack.ss_flags & SS_ONSTACK) && holds(&stack, frame);
}
