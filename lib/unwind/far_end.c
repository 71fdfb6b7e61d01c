#include "far_end.h"

enum { FAR_FRAMES_PER_SAMPLE = 512, MOST_DEBT = UNWIND_MAX_FRAMES };

struct deep_walk {
    struct unwinder *unwinder;
    struct far_end *far_end;
    unwind_visitor *visit;
    void *closure;
    size_t depth;
    size_t first_far_frame; /* the index in the far end's stack from which it applies */
    enum { IS_NEAR, WALKS_FAR_END, REUSES_ALL, REUSES_PART } state;
};

/* The innermost landmark from which all are still on the stack, or their count. */
static size_t first_landmark_in_place(const struct far_end *far_end, struct unwinder *unwinder)
{
    size_t first = far_end->landmark_count;
    for (; first; first--) {
        const struct landmark *next = &far_end->landmarks[first - 1];
        uintptr_t word;
        if (next->slot < unwinder->return_slot ||
            !checked_word(&unwinder->memory, next->slot, &word) || word != next->word)
            break;
    }
    return first;
}

/* The index from which the far end's stack has only the addresses of these landmarks. */
static size_t first_frame_in_place(const struct far_end *far_end, size_t first_landmark)
{
    size_t index = far_end->stack.depth;
    for (; index; index--) {
        uint64_t address = far_end->stack.frames[index - 1];
        size_t i = first_landmark;
        while (i < far_end->landmark_count && far_end->landmarks[i].address != address)
            i++;
        if (i == far_end->landmark_count && address > STACK_GUESSED)
            break;
    }
    return index;
}

static void reach_far_end(struct deep_walk *walk, uintptr_t address)
{
    struct far_end *far_end = walk->far_end;
    const struct short_stack *stack = &far_end->stack;
    size_t in_place = stack->depth, own = short_stack_find(stack, address);
    if (far_end->debt)
        in_place = first_frame_in_place(far_end, first_landmark_in_place(far_end, walk->unwinder));
    if (in_place <= own && own < stack->depth) {
        walk->state = REUSES_ALL;
        walk->first_far_frame = own;
    } else if (far_end->debt > MOST_DEBT) {
        walk->state = REUSES_PART;
        walk->first_far_frame = in_place;
    } else {
        walk->state = WALKS_FAR_END;
        far_end->landmark_count = 0;
        short_stack_clear(&far_end->stack, true);
    }
}

/* It takes the place of the one with its address, or if there is no room, of the innermost. */
static void add_landmark(struct far_end *far_end, struct landmark landmark)
{
    size_t count = far_end->landmark_count, after = count;
    while (after && far_end->landmarks[after - 1].address != landmark.address)
        after--;
    if (after || count == MOST_LANDMARKS) {
        for (size_t i = after ? after : 1; i < count; i++)
            far_end->landmarks[i - 1] = far_end->landmarks[i];
        count--;
    }
    far_end->landmarks[count] = landmark;
    far_end->landmark_count = count + 1;
}

static void add_far_frame(struct deep_walk *walk, uintptr_t address)
{
    struct far_end *far_end = walk->far_end;
    struct landmark landmark = {walk->unwinder->return_slot, 0, address};
    far_end->debt++;
    short_stack_add(&far_end->stack, address);
    if (address != STACK_GUESSED &&
        checked_word(&walk->unwinder->memory, landmark.slot, &landmark.word))
        add_landmark(far_end, landmark);
}

static bool visit_frame(void *closure, uintptr_t address)
{
    struct deep_walk *walk = closure;
    /* The far end is known by its first address, which must be one of code. */
    if (walk->state == IS_NEAR && (address == STACK_GUESSED || ++walk->depth <= NEAR_FRAMES))
        return walk->visit(walk->closure, address);
    if (walk->state == IS_NEAR)
        reach_far_end(walk, address);
    if (walk->state == WALKS_FAR_END)
        add_far_frame(walk, address);
    return walk->state == WALKS_FAR_END;
}

enum unwind_end unwind_any_depth(struct unwinder *unwinder, struct far_end *far_end,
                                 const void *signal_context, unwind_visitor *visit, void *closure)
{
    struct deep_walk walk = {unwinder, far_end, visit, closure, .state = IS_NEAR};
    if (far_end->debt)
        far_end->debt -=
            far_end->debt < FAR_FRAMES_PER_SAMPLE ? far_end->debt : FAR_FRAMES_PER_SAMPLE;
    enum unwind_end end = unwind_from_signal(unwinder, signal_context, visit_frame, &walk);
    if (walk.state == IS_NEAR)
        return end;
    if (walk.first_far_frame == far_end->stack.depth)
        return UNWIND_LOST;
    if (walk.state == REUSES_PART && !visit(closure, STACK_OMITTED))
        return UNWIND_STOPPED;
    if (walk.state == WALKS_FAR_END)
        far_end->end = end;
    for (size_t i = walk.first_far_frame; i < far_end->stack.depth; i++)
        if (!visit(closure, far_end->stack.frames[i]))
            return UNWIND_STOPPED;
    return far_end->end;
}
