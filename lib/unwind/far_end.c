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
    enum { IS_NEAR, WALKS_FAR_END, REUSES_FAR_END, GAVE_UP } state;
};

static bool landmarks_are_in_place(const struct far_end *far_end, struct checked_memory *memory)
{
    for (size_t i = 0; i < far_end->landmark_count && i < MOST_LANDMARKS; i++) {
        uintptr_t word;
        if (!checked_word(memory, far_end->landmarks[i].slot, &word) ||
            word != far_end->landmarks[i].word)
            return false;
    }
    return true;
}

static void reach_far_end(struct deep_walk *walk, uintptr_t address)
{
    struct far_end *far_end = walk->far_end;
    size_t index = far_end->debt ? short_stack_find(&far_end->stack, address) : SIZE_MAX;
    if (index < far_end->stack.depth && landmarks_are_in_place(far_end, &walk->unwinder->memory)) {
        walk->state = REUSES_FAR_END;
        walk->first_far_frame = index;
    } else if (far_end->debt > MOST_DEBT) {
        walk->state = GAVE_UP;
    } else {
        walk->state = WALKS_FAR_END;
        far_end->landmark_count = 0;
        short_stack_clear(&far_end->stack, true);
    }
}

static void add_far_frame(struct deep_walk *walk, uintptr_t address)
{
    struct far_end *far_end = walk->far_end;
    struct landmark landmark = {walk->unwinder->return_slot, 0};
    far_end->debt++;
    if (short_stack_add(&far_end->stack, address) && walk->depth > NEAR_FRAMES + UNSTEADY_FRAMES &&
        checked_word(&walk->unwinder->memory, landmark.slot, &landmark.word))
        far_end->landmarks[far_end->landmark_count++ % MOST_LANDMARKS] = landmark;
}

static bool visit_frame(void *closure, uintptr_t address)
{
    struct deep_walk *walk = closure;
    if (++walk->depth <= NEAR_FRAMES)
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
    if (walk.state == GAVE_UP)
        return UNWIND_LOST;
    if (walk.state == WALKS_FAR_END)
        far_end->end = end;
    for (size_t i = walk.first_far_frame; i < far_end->stack.depth; i++)
        if (!visit(closure, far_end->stack.frames[i]))
            return UNWIND_STOPPED;
    return far_end->end;
}
