/* longjmp, and clang's code for exceptions, leave functions without a word, so the top entry may be
 * dead. A call site is always true. It gives way only to an inlined function that made the call. */
#include "shadow_stack.h"

#include "frames.h"
#include "os/kernel.h"

#include <stdatomic.h>

/* How far into a function its own report of entry can lie. */
enum { LONGEST_PROLOGUE = 512 };

/* How far below the top a jump's target is looked for. */
enum { NEAR_ENTRIES = 16 };

static struct shadow_entry *entry_at(const struct shadow_stack *stack, size_t index)
{
    return &stack->ring[index % SHADOW_STACK_CAPACITY];
}

static const struct shadow_entry *top_of(const struct shadow_stack *stack)
{
    return stack->top > stack->bottom ? entry_at(stack, stack->top - 1) : NULL;
}

/* The index of the entry whose machine code holds the top one. */
static size_t holder_of_top(const struct shadow_stack *stack)
{
    size_t index = stack->top - 1;
    while (index > stack->bottom && entry_at(stack, index)->is_inlined)
        index--;
    return index;
}

static bool is_inlined_in_top(const struct shadow_stack *stack, const struct shadow_entry *entry)
{
    if (!top_of(stack) || top_of(stack)->call_site != entry->call_site)
        return false;
    /* Recursion, and an indirect call after a jump, also come from the same site. */
    const struct shadow_entry *holder = entry_at(stack, holder_of_top(stack));
    uintptr_t distance = entry->place - entry->function;
    bool is_in_own_code = distance < LONGEST_PROLOGUE && distance < entry->place - holder->function;
    return !is_in_own_code && entry->place != holder->place;
}

/* One inlined copy cannot be entered twice in one frame. */
static void drop_earlier_entry_of(struct shadow_stack *stack, const struct shadow_entry *entry)
{
    for (size_t index = holder_of_top(stack) + 1; index < stack->top; index++)
        if (entry_at(stack, index)->place == entry->place)
            stack->top = index;
}

/* Whether a function below the top one starts nearer to the address, and so is the likelier owner.
 */
static bool lies_in_outer_function(const struct shadow_stack *stack, uintptr_t address)
{
    size_t index = holder_of_top(stack);
    uintptr_t distance = address - entry_at(stack, index)->function;
    for (int seen = 0; seen < NEAR_ENTRIES && index > stack->bottom; seen++) {
        uintptr_t start = entry_at(stack, --index)->function;
        if (start < address && address - start < distance)
            return true;
    }
    return false;
}

static void push(struct shadow_stack *stack, const struct shadow_entry *entry)
{
    size_t index = stack->top;
    if (index - stack->bottom >= SHADOW_STACK_CAPACITY)
        stack->bottom++;
    /* Twice: a signal handler reads the entry after the step, and writes over it before. */
    *entry_at(stack, index) = *entry;
    atomic_signal_fence(memory_order_seq_cst);
    stack->top = index + 1;
    atomic_signal_fence(memory_order_seq_cst);
    *entry_at(stack, index) = *entry;
}

void shadow_stack_enter(struct shadow_stack *stack, struct shadow_entry *entry)
{
    const struct shadow_entry *top;
    while ((top = top_of(stack)) && top->is_on_higher_stack &&
           frame_is_on_idle_signal_stack(top->frame))
        stack->top--;
    while ((top = top_of(stack)) && top->call_site != entry->call_site &&
           frame_was_left(top->frame, entry->frame))
        stack->top--;

    entry->is_inlined = is_inlined_in_top(stack, entry);
    if (entry->is_inlined)
        drop_earlier_entry_of(stack, entry);
    else
        while ((top = top_of(stack)) && frame_was_left(top->frame - 1, entry->frame))
            stack->top--;

    top = top_of(stack);
    entry->is_on_higher_stack =
        top && (top->is_on_higher_stack || (!entry->is_inlined && top->frame < entry->frame));
    bool top_called =
        top && (entry->is_inlined ||
                (top->is_inlined && !lies_in_outer_function(stack, entry->call_site)));
    /* A caller is a return address, so it lies past the start. */
    entry->caller = top_called ? top->function + 1 : entry->call_site;

    if (!stack->ring)
        stack->ring = kernel_map(SHADOW_STACK_CAPACITY * sizeof *stack->ring);
    if (stack->ring)
        push(stack, entry);
}

uintptr_t shadow_stack_leave(struct shadow_stack *stack, uintptr_t function, uintptr_t call_site)
{
    for (size_t index = stack->top; index-- > stack->bottom;) {
        const struct shadow_entry *entry = entry_at(stack, index);
        if (entry->function == function && entry->call_site == call_site) {
            uintptr_t caller = entry->caller;
            atomic_signal_fence(memory_order_seq_cst);
            stack->top = index;
            return caller;
        }
    }
    return call_site;
}
