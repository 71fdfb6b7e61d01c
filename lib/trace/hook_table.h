/* The added hooks. They change under the runtime's lock and are read without any. */
#ifndef GMON2_HOOK_TABLE_H
#define GMON2_HOOK_TABLE_H

#include "callbacks.h"
#include "gmon2.h"

enum { MOST_HOOKS = 32 };

struct hook {
    /* Odd while the hook is added. A thread first says that it is running the hook, then looks
     * here, and only then reads the rest. */
    _Atomic unsigned generation;
    struct gmon2_callbacks callbacks;
    void *data;
};

extern struct hook hooks[MOST_HOOKS];

/* How many of them have ever been used. */
extern _Atomic unsigned hooks_used;

static inline bool hook_is_added(const struct hook *hook)
{
    return hook->generation % 2;
}

/* Makes the events that the added hooks want reach them. */
void hooks_publish(void);

/* Whether this thread is within a callback, for a caller with this frame. */
bool callbacks_are_running(uintptr_t frame);

#endif
