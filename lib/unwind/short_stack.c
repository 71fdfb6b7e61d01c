#include "short_stack.h"

enum { INNER_FRAMES = STACK_MAX_FRAMES / 2 };

size_t short_stack_find(const struct short_stack *stack, uint64_t address)
{
    size_t index = 0;
    while (index < stack->depth && stack->frames[index] != address)
        index++;
    return index;
}

/* If only repeats have come since the address last did, goes back to there. */
static bool close_round(struct short_stack *stack, uint64_t address)
{
    for (size_t since = 0; since <= stack->repeats && since < stack->depth; since++) {
        if (stack->frames[stack->depth - 1 - since] == address) {
            stack->depth -= since;
            stack->repeats -= since;
            return true;
        }
    }
    return false;
}

static void omit_a_frame(struct short_stack *stack)
{
    stack->frames[INNER_FRAMES] = STACK_OMITTED;
    stack->depth--;
    for (size_t i = INNER_FRAMES + 1; i < stack->depth; i++)
        stack->frames[i] = stack->frames[i + 1];
    /* No round may reach across the gap. */
    size_t outer_frames = stack->depth - INNER_FRAMES - 1;
    if (stack->repeats > outer_frames)
        stack->repeats = outer_frames;
}

static bool add_unless_round(struct short_stack *stack, uint64_t address)
{
    if (close_round(stack, address))
        return false;
    if (stack->depth == STACK_MAX_FRAMES)
        omit_a_frame(stack);
    bool is_new = short_stack_find(stack, address) == stack->depth;
    stack->repeats = is_new ? 0 : stack->repeats + 1;
    stack->frames[stack->depth++] = address;
    return is_new;
}

bool short_stack_add(struct short_stack *stack, uint64_t address)
{
    if (!stack->drops_recursion && stack->depth < STACK_MAX_FRAMES) {
        stack->frames[stack->depth++] = address;
        return true;
    }
    if (!stack->drops_recursion) {
        short_stack_clear(stack, true);
        for (size_t i = 0; i < STACK_MAX_FRAMES; i++)
            add_unless_round(stack, stack->frames[i]);
    }
    return add_unless_round(stack, address);
}
