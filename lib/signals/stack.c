#include "stack.h"

#include "actions.h"
#include "os/compiler.h"
#include "os/signal_set.h"

#include <errno.h>
#include <sys/auxv.h>

/* A signal takes the kernel's frame and the runtime's handler. Together they fit in the traditional
 * SIGSTKSZ, except where the kernel announces a larger frame, as with AMX or SVE. */
enum { USUAL_FRAME_ROOM = 4096, HANDLER_ROOM = 4096 };

/* Room for a signal on top of a handler of the program's. */
enum { SMALLEST_ROOMY_STACK = 64 << 10 };

static THREAD_LOCAL void *own_stack;
static THREAD_LOCAL stack_t shown_in_its_place;

static size_t frame_room(void)
{
    int saved_errno = errno;
    size_t announced = getauxval(AT_MINSIGSTKSZ);
    errno = saved_errno;
    return announced > USUAL_FRAME_ROOM ? announced : USUAL_FRAME_ROOM;
}

static bool is_usable(const stack_t *stack)
{
    return !(stack->ss_flags & SS_DISABLE) && stack->ss_size >= frame_room() + HANDLER_ROOM;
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
