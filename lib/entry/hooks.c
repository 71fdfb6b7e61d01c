/* gmon2_add_hook and gmon2_remove_hook. */
#include "process/runtime.h"
#include "process/thread_pool.h"
#include "trace/hook_table.h"

#include <string.h>

/* The size of the structure's first release. */
#define LEAST_CALLBACKS_SIZE (offsetof(struct gmon2_callbacks, thread_end) + sizeof(void *))

/* A program built with a later header may pass a longer structure, if it uses none of the rest. */
static int copy_callbacks(struct gmon2_callbacks *copy, const struct gmon2_callbacks *given)
{
    enum { LARGEST_SIZE = 4096 };
    if (!given || given->size < LEAST_CALLBACKS_SIZE || given->size > LARGEST_SIZE)
        return -EINVAL;
    for (size_t i = sizeof *copy; i < given->size; i++)
        if (((const char *)given)[i])
            return -E2BIG;
    memset(copy, 0, sizeof *copy);
    memcpy(copy, given, given->size < sizeof *copy ? given->size : sizeof *copy);
    copy->size = sizeof *copy;
    return 0;
}

static bool is_same(const struct hook *hook, const struct gmon2_callbacks *callbacks, void *data)
{
    return hook->data == data && memcmp(&hook->callbacks, callbacks, sizeof *callbacks) == 0;
}

static bool is_running(const struct hook *hook)
{
    for (struct recorder *next = READ_SHARED(all_recorders); next; next = next->next) {
        const struct thread *thread = (const struct thread *)next;
        if (thread->trace.callbacks.running == hook && !pool_thread_has_gone(thread))
            return true;
    }
    return false;
}

static int add_locked(const struct gmon2_callbacks *callbacks, void *data)
{
    struct hook *place = NULL;
    for (struct hook *hook = hooks; hook < hooks + MOST_HOOKS; hook++) {
        if (hook_is_added(hook) && is_same(hook, callbacks, data))
            return -EEXIST;
        if (!place && !hook_is_added(hook) && !is_running(hook))
            place = hook;
    }
    if (!place)
        return -ENOSPC;
    place->callbacks = *callbacks;
    place->data = data;
    if (place == hooks + hooks_used)
        hooks_used++;
    place->generation++;
    hooks_publish();
    return 0;
}

EXPORTED int gmon2_add_hook(const struct gmon2_callbacks *callbacks, void *data)
{
    struct gmon2_callbacks copy;
    int error = copy_callbacks(&copy, callbacks);
    if (error)
        return error;
    runtime_prepare();
    if (!runtime_is_present())
        return -ENOTSUP;
    lock_take(&runtime_lock);
    error = add_locked(&copy, data);
    lock_release(&runtime_lock);
    return error;
}

/* Returns whether it was added. One that was removed from within a callback is waited for too. */
static bool remove_if_same(struct hook *hook, const struct gmon2_callbacks *callbacks, void *data,
                           bool may_wait)
{
    lock_take(&runtime_lock);
    bool matches = is_same(hook, callbacks, data), was_added = matches && hook_is_added(hook);
    if (was_added) {
        hook->generation++;
        hooks_publish();
    }
    unsigned generation = hook->generation;
    lock_release(&runtime_lock);
    while (matches && may_wait && hook->generation == generation && is_running(hook))
        kernel_sleep_ms(1);
    return was_added;
}

EXPORTED int gmon2_remove_hook(const struct gmon2_callbacks *callbacks, void *data)
{
    struct gmon2_callbacks copy;
    int error = copy_callbacks(&copy, callbacks);
    if (error)
        return error;
    /* Two callbacks that removed each other would wait for ever. */
    bool may_wait = !callbacks_are_running(FRAME_ADDRESS), was_added = false;
    for (struct hook *hook = hooks; hook < hooks + hooks_used; hook++)
        was_added |= remove_if_same(hook, &copy, data, may_wait);
    if (!may_wait)
        return -EINPROGRESS;
    return was_added ? 0 : -ENOENT;
}
