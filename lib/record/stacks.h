/* The stacks of one thread, or of the archive, kept within the memory that all threads share. */
#ifndef GMON2_STACKS_H
#define GMON2_STACKS_H

#include "stack_store.h"

/* All zero when empty. */
struct stacks {
    _Atomic uintptr_t store; /* with the lowest bit set while the owner adds to it */
    bool is_for_window;      /* windows share a limit of their own */
};

/* For the owner, with signals blocked. Past the limit a new stack is cut short. */
void stacks_add(struct stacks *stacks, struct stack_sample sample);

/* The rest is for holders of the profile lock, and never waits for the owner. */

void stacks_visit(const struct stacks *stacks, stack_visitor *visit, void *closure);
void stacks_park(struct stacks *stacks, uintptr_t start, uintptr_t end, frame_parker *park,
                 void *closure);

/* Forgets them, and gives their memory back. */
void stacks_clear(struct stacks *stacks);

/* `to` must have no owner that adds. It waits a little for that of `from`, and else moves nothing.
 */
void stacks_move(struct stacks *from, struct stacks *to, ledger_changer *change, void *closure);

/* The child has dropped all stacks. */
void stacks_after_fork(void);

#endif
