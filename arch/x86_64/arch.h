/* What the runtime needs from x86-64, apart from the stack walk's registers.h. */
#ifndef GMON2_ARCH_H
#define GMON2_ARCH_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/* Returns a negative errno on failure. Touches neither errno nor vector registers. */
static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* Adds one to a counter of this thread, whole even if a signal handler does the same. */
static inline void arch_increment(uint64_t *counter)
{
    __asm__("incq %0" : "+m"(*counter));
}

/* 0 without a shadow stack: the instruction, rdsspq %rax, is then a no-op. */
static inline uintptr_t arch_shadow_stack_pointer(void)
{
    uintptr_t pointer = 0;
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(pointer));
    return pointer;
}

/* The signal mask that comes back when a handler returns. */
static inline uint64_t *arch_signal_mask(void *context)
{
    return (uint64_t *)&((ucontext_t *)context)->uc_sigmask;
}

/* Lets code behind a hook call libc: saves the registers that the hook's stub does not. */
void arch_call_saving_vectors(void (*function)(void *), void *argument);

/* If a hook has faulted on its tables, makes it return uncounted when the handler does. */
bool arch_leave_faulting_hook(void *context, uintptr_t fault_address);

/* Before death: moves a context from a counting stub to the code that it stands for, so that a
 * debugger can name the frames in the core file. */
void arch_leave_stub(void *context);

/* Once at start-up. */
void arch_prepare(void);

#endif
