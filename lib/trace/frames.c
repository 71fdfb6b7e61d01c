#include "frames.h"

#include "os/kernel.h"

#include <signal.h>

bool frame_is_interrupted(uintptr_t frame)
{
    stack_t stack = {0};
    KERNEL_CALL(SYS_sigaltstack, NULL, &stack);
    return (stack.ss_flags & SS_ONSTACK) && frame - (uintptr_t)stack.ss_sp >= stack.ss_size;
}
