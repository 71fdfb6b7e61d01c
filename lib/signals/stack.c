#include "stack.h"

#include "actions.h"
#include "os/compiler.h"
#include "os/signal_set.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/auxv.h>
#include <sys/resource.h>

/* A signal takes the kernel's frame and the runtime's handler. Together they fit in the traditional
 * SIGSTKSZ, except where the kernel announces a larger frame, as with AMX or SVE. */
enum { USUAL_FRAME_ROOM = 4096, HANDLER_ROOM = 4096 };

/* Room for a signal on top of a handler of the program's. */
enum { SMALLEST_ROOMY_STACK = 64 << 10 };

/* Untouched pages cost nothing. Addresses do, where they have 32 bits or a limit. */
enum {
    TOP_SIZE = 256 << 10,
    GUARD_SIZE = sizeof(void *) == 8 ? 1 << 20 : 64 << 10,
    LARGEST_SIZE = sizeof(void *) == 8 ? 256 << 20 : 16 << 20,
    LARGEST_PAGE = 64 << 10,
};

static size_t main_stack_size;
static _Atomic bool program_has_handler, program_locks_memory;

static THREAD_LOCAL stack_t own_stack;
static THREAD_LOCAL stack_t shown_in_its_place;

static size_t frame_room(void)
{
    int saved_errno = errno;
    size_t announced = getauxval(AT_MINSIGSTKSZ);
    errno = saved_errno;
    return announced > USUAL_FRAME_ROOM ? announced : USUAL_FRAME_ROOM;
}

void signal_stacks_prepare(void)
{
    uint64_t size = kernel_soft_limit(RLIMIT_STACK);
    main_stack_size = size < LARGEST_SIZE ? size : LARGEST_SIZE;
}

/* Asked each time, since a program may lower its own limit. */
static bool addresses_are_scarce(void)
{
    return sizeof(void *) < 8 || program_locks_memory || kernel_soft_limit(RLIMIT_AS) != UINT64_MAX;
}

void signal_stacks_note_locking(void)
{
    program_locks_memory = true;
}

bool signal_stacks_note_handler(void)
{
    return !atomic_exchange(&program_has_handler, true);
}

static size_t wanted_size(size_t thread_stack_size)
{
    size_t size = thread_stack_size ? thread_stack_size : main_stack_size;
    if (size < TOP_SIZE)
        return TOP_SIZE;
    return size < LARGEST_SIZE ? size + -size % LARGEST_PAGE : LARGEST_SIZE;
}

static size_t guard_size(size_t stack_size)
{
    return stack_size > TOP_SIZE ? GUARD_SIZE : LARGEST_PAGE;
}

static bool replace(struct signal_stack *stack, size_t size)
{
    char *guard = kernel_reserve(guard_size(size) + size);
    if (!guard)
        return false;
    char *reserve = guard + guard_size(size);
    if (!kernel_map_reserved(reserve + size - TOP_SIZE, TOP_SIZE)) {
        kernel_unmap(guard, guard_size(size) + size);
        return false;
    }
    if (stack->size)
        kernel_unmap(stack->reserve - guard_size(stack->size),
                     guard_size(stack->size) + stack->size);
    *stack = (struct signal_stack){reserve, size, size == TOP_SIZE};
    return true;
}

bool signal_stack_provide(struct signal_stack *stack, size_t thread_stack_size)
{
    size_t size = wanted_size(thread_stack_size);
    if (stack->size < size && size > TOP_SIZE && !program_has_handler && addresses_are_scarce())
        size = TOP_SIZE;
    if (stack->size < size && !replace(stack, size) && !stack->size && !replace(stack, TOP_SIZE))
        return false;
    if (program_has_handler)
        signal_stack_open_reserve(stack);
    return true;
}

void signal_stack_open_reserve(struct signal_stack *stack)
{
    if (stack->size && !stack->is_reserve_open)
        stack->is_reserve_open = kernel_map_reserved(stack->reserve, stack->size - TOP_SIZE);
}

static bool is_usable(const stack_t *stack)
{
    return !(stack->ss_flags & SS_DISABLE) && stack->ss_size >= frame_room() + HANDLER_ROOM;
}

static void use_own_stack_if_needed(void)
{
    stack_t programs = {0};
    if (KERNEL_CALL(SYS_sigaltstack, &own_stack, &programs))
        return;
    if (!is_usable(&programs)) {
        shown_in_its_place = programs;
        return;
    }
    KERNEL_CALL(SYS_sigaltstack, &programs, NULL);
    if (programs.ss_size < SMALLEST_ROOMY_STACK)
        actions_note_tight_stack();
}

void signal_stack_offer(const struct signal_stack *stack)
{
    own_stack = (stack_t){.ss_sp = stack->reserve, .ss_size = stack->size};
    use_own_stack_if_needed();
}

int signal_stack_change(const stack_t *stack, stack_t *old_stack)
{
    signal_set mask = signals_block_all();
    /* The kernel writes to the program's memory, so that a bad address gives EFAULT. */
    int error = KERNEL_CALL(SYS_sigaltstack, stack, old_stack);
    if (!error && old_stack && own_stack.ss_sp && old_stack->ss_sp == own_stack.ss_sp)
        *old_stack = shown_in_its_place;
    if (!error && stack && own_stack.ss_sp)
        use_own_stack_if_needed();
    signals_restore(mask);
    return error;
}

bool signal_stack_drop_reserve(struct signal_stack *stack)
{
    if (stack->size <= TOP_SIZE || FRAME_ADDRESS - (uintptr_t)stack->reserve < stack->size)
        return false;
    /* The top stays where it is: a handler's return may put the old stack back. */
    char *top = stack->reserve + stack->size - TOP_SIZE;
    char *old_guard = stack->reserve - guard_size(stack->size), *guard = top - guard_size(TOP_SIZE);
    if (!kernel_reserve_again(guard, top - guard))
        return false;
    bool is_in_force = kernel_signal_stack().ss_sp == own_stack.ss_sp;
    *stack = (struct signal_stack){top, TOP_SIZE, true};
    own_stack = (stack_t){.ss_sp = top, .ss_size = TOP_SIZE};
    if (is_in_force)
        KERNEL_CALL(SYS_sigaltstack, &own_stack, NULL);
    kernel_unmap(old_guard, guard - old_guard);
    return true;
}

static bool is_tight_and_in_use(const stack_t *stack)
{
    return (stack->ss_flags & SS_ONSTACK) && stack->ss_size < SMALLEST_ROOMY_STACK;
}

bool signal_stack_in_use_is_tight(void)
{
    stack_t stack = kernel_signal_stack();
    return is_tight_and_in_use(&stack);
}

bool signal_stack_needs_guard(struct stack_guard *guard)
{
    stack_t stack = kernel_signal_stack();
    /* With SS_AUTODISARM, the kernel forgets the stack while a handler is on it. */
    if (!is_tight_and_in_use(&stack))
        return stack.ss_flags & SS_DISABLE;
    guard->low = (uintptr_t)stack.ss_sp;
    guard->high = guard->low + stack.ss_size;
    guard->roomy_above = guard->low + frame_room() + HANDLER_ROOM;
    return true;
}
