/* The functions of -finstrument-functions that a thread is in. The compiler gives an inlined
 * function the call site of the function that holds it, so only this can name its caller. */
#ifndef GMON2_SHADOW_STACK_H
#define GMON2_SHADOW_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A deeper stack forgets its outermost entries. */
enum { SHADOW_STACK_CAPACITY = 1 << 16 };

struct shadow_entry {
    uintptr_t function, call_site; /* as the compiler gives them */
    uintptr_t place;               /* where its code reported the entry */
    uintptr_t frame;               /* the stack pointer then, give or take a constant */
    uintptr_t caller;
    bool is_inlined;
    bool is_on_higher_stack; /* a signal stack that lies above the interrupted frames */
};

/* All zero at first. */
struct shadow_stack {
    struct shadow_entry *ring;
    size_t bottom, top;
};

/* Takes the first four members and fills in the rest. Drops what longjmp has left behind. */
void shadow_stack_enter(struct shadow_stack *stack, struct shadow_entry *entry);

/* Returns the caller. */
uintptr_t shadow_stack_leave(struct shadow_stack *stack, uintptr_t function, uintptr_t call_site);

static inline void shadow_stack_empty(struct shadow_stack *stack)
{
    stack->bottom = stack->top = 0;
}

#endif
