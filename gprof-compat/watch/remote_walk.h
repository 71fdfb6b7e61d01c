/* Walks the stack of a blocked thread of another process. */
#ifndef WATCH_REMOTE_WALK_H
#define WATCH_REMOTE_WALK_H

#include "../../lib/unwind/short_stack.h"
#include "watch/address_space.h"

struct address_range {
    uintptr_t start, end;
};

/* Gives run-time addresses as the runtime's samples have them, less those in `hidden`. The stack
 * is that of the space's reader. */
void walk_blocked_thread(struct address_space *space, const struct blocked_call *call,
                         struct address_range hidden, struct short_stack *stack);

/* Whether a thread's stack ends with a frame at this address. */
bool is_outermost_frame(struct address_space *space, uintptr_t address);

#endif
