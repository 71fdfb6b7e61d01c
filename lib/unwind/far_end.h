/* Walks a stack of any depth at a bounded cost for each sample, on average.
 *
 * The frames past the first NEAR_FRAMES are its far end. A long one seldom changes, so after a walk
 * through it the next samples use it again, as long as its return addresses are still in place.
 * If it keeps changing, most samples get only the part that has not, after STACK_OMITTED. */
#ifndef GMON2_UNWIND_FAR_END_H
#define GMON2_UNWIND_FAR_END_H

#include "short_stack.h"
#include "unwind.h"

enum { NEAR_FRAMES = 512, MOST_LANDMARKS = 32 };

/* One thread's, all zero at first. */
struct far_end {
    size_t debt; /* frames that were walked, less each later sample's allowance */
    enum unwind_end end;
    size_t landmark_count;
    /* The outermost frame of each address, which stays while its recursion comes and goes. */
    struct landmark {
        uintptr_t slot, word, address; /* where a return address lies, what it is, and its frame */
    } landmarks[MOST_LANDMARKS];
    struct short_stack stack;
};

/* As unwind_from_signal, but the far end is visited as a short_stack holds it. */
enum unwind_end unwind_any_depth(struct unwinder *unwinder, struct far_end *far_end,
                                 const void *signal_context, unwind_visitor *visit, void *closure);

#endif
