#include "stack.h"

#include "actions.h"
#include "os/compiler.h"
#include "os/signal_set.h"

/* Room for the kernel's frame and the runtime's handler. It is also the traditional SIGSTKSZ. */
enum { SMALLEST_USABLE_STACK = 8192 };

/* Room for that on top of a handler of the program's. */
enum { SMALLEST_ROOMY_STACK = 64 << 10 };

static THREAD_LOCAL void *own_stack;
static THREAD_LOCAL stack_t shown_in_its_place;

static bool is_usable(const stack_t *stack)
{
    return !(stack->ss_flags & SS_DISABLE) && stack->ss_size >= SMALLEST_USABLE_STACK;
}

static void use_own_stack_if_needed(void)
{
    stack_t own = {.ss_sp = own_stack, .ss_size = SIGNAL_STACK_SIZE}, programs = {0};
    if (KERNEL_CALL(SYS_sigaltstack, &own, &programs))
        return;
    if (!is_usable(&programs)) {
        shown_in_its_place = programs;
        return;
    }
    KERNEL_CALL(SYS_sigaltstack, &programs, NULL);
    if (programs.ss_size < SMALLEST_ROOMY_STACK)
        actions_note_tight_stack();
}

void signal_stack_offer(void *memory)
{
    own_stack = memory;
    use_own_stack_if_needed();
}

int signal_stack_change(const stack_t *stack, stack_t *old_stack)
{
    stack_t before = {0};
    signal_set mask = signals_block_all();
    int error = KERNEL_CALL(SYS_sigaltstack, stack, &before);
    if (own_stack && before.ss_sp == own_stack)
        before = shown_in_its_place;
    if (!error && stack && own_stack)
        use_own_stack_if_needed();
    signals_restore(mask);
    if (!error && old_stack)
        *old_stack = before;
    return error;
}

bool signal_stack_in_use_is_tight(void)
{
    stack_t stack = {0};
    KERNEL_CALL(SYS_sigaltstack, NULL, &stack);
    return (stack.ss_flags & SS_ONSTACK) && stack.ss_size < SMALLEST_ROOMY_STACK;
}
