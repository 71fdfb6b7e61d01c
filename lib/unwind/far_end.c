#include "far_end.h"

enum { FAR_FRAMES_PER_SAMPLE = 512, MOST_DEBT = UNWIND_MAX_FRAMES };

/* Frames this close to the near end come and go with the depth, and make no landmarks. */
enum { UNSTEADY_FRAMES = 128 };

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
    for (; first && far_end->landmark_count - first < MOST_LANDMARKS; first--) {
        const struct landmark *next = &far_end->landmarks[(first - 1) % MOST_LANDMARKS];
        uintptr_t word;
        if (next->slot < unwinder->return_slot ||
            !checked_word(&unwinder->memory, next->slot, &word) || word != next->word)
            break;
    }
    return first;
}

static void reach_far_end(struct deep_walk *walk, uintptr_t address)
{
    struct far_end *far_end = walk->far_end;
    const struct short_stack *stack = &far_end->stack;
    size_t count = far_end->landmark_count;
    size_t first = far_end->debt ? first_landmark_in_place(far_end, walk->unwinder) : count;
    bool is_unchanged = first < count && (!first || count - first == MOST_LANDMARKS);
    if (is_unchanged && short_stack_find(stack, address) < stack->depth) {
        walk->state = REUSES_ALL;
        walk->first_far_frame = short_stack_find(stack, address);
    } else if (far_end->debt > MOST_DEBT) {
        walk->state = REUSES_PART;
        walk->first_far_frame =
            first < count
                ? short_stack_find(stack, far_end->landmarks[first % MOST_LANDMARKS].address)
                : stack->depth;
    } else {
        walk->state = WALKS_FAR_END;
        far_end->landmark_count = 0;
        short_stack_clear(&far_end->stack, true);
    }
}

static void add_far_frame(struct deep_walk *walk, uintptr_t address)
{
    struct far_end *far_end = walk->far_end;
    struct landmark landmark = {walk->unwinder->return_slot, 0, address};
    far_end->debt++;
    walk->depth++;
    if (short_stack_add(&far_end->stack, address) && address != STACK_GUESSED &&
        walk->depth > NEAR_FRAMES + UNSTEADY_FRAMES &&
        checked_word(&walk->unwinder->memory, landmark.slot, &landmark.word))
        far_end->landmarks[far_end->landmark_count++ % MOST_LANDMARKS] = landmark;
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
