/* Keeps a stack of any depth in a fixed room, with both its ends.
 *
 * One that fits is kept as it is. A deeper one first loses the rounds of recursion that show
 * nothing new, so that no address is lost and neighbours are still callee and caller:
 *
 *      leaf a b a b a b a parse a b a b a main   becomes   leaf a b a parse a main
 *
 * If that is not enough, STACK_OMITTED takes the place of its middle. */
#ifndef GMON2_UNWIND_SHORT_STACK_H
#define GMON2_UNWIND_SHORT_STACK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    STACK_MAX_FRAMES = 128,
    /* Stands as the outermost address of a stack that could not be followed to its end. */
    STACK_TRUNCATED = 1,
    STACK_OMITTED = 2,
    /* Stands between a frame and a caller that may be the wrong one. */
    STACK_GUESSED = 3,
};

struct short_stack {
    size_t depth;
    size_t repeats; /* how many of the last frames have an address that came before */
    bool drops_recursion;
    uint64_t frames[STACK_MAX_FRAMES + 1]; /* innermost first, with room for STACK_TRUNCATED */
};

static inline void short_stack_clear(struct short_stack *stack, bool drops_recursion)
{
    stack->depth = stack->repeats = 0;
    stack->drops_recursion = drops_recursion;
}

/* Adds the next outer frame. Once recursion is dropped, returns whether its address is new. */
bool short_stack_add(struct short_stack *stack, uint64_t address);

/* The index of the innermost frame at this address, or the depth. */
size_t short_stack_find(const struct short_stack *stack, uint64_t address);

#endif
