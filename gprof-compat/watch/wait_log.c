#include "watch/wait_log.h"

enum {
    MAX_PROCESSES = 20000,
    MAX_THREADS = 50000,
    MAX_WAITS = 500000,
    MAX_STACK_BYTES = 64 << 20,
    PLACE_BYTES = 64, /* with its slot in the catalog */
};

void wait_log_init(struct wait_log *log)
{
    *log = (struct wait_log){0};
    catalog_init(&log->threads);
    catalog_init(&log->places);
    catalog_init(&log->stacks);
    catalog_init(&log->waits);
}

struct logged_process *log_process(struct wait_log *log, struct logged_process process)
{
    if (log->processes == MAX_PROCESSES)
        return &log->other_processes;
    log->processes++;
    return g_memdup2(&process, sizeof process);
}

struct logged_thread *log_thread(struct wait_log *log, struct logged_thread thread)
{
    if (log->threads.values->len < MAX_THREADS && thread.process->id) {
        /* Its key is a serial number, as its name may change. */
        size_t serial = log->threads.values->len;
        size_t *stored =
            catalog_intern(&log->threads, &serial, sizeof serial, sizeof serial + sizeof thread);
        return memcpy(stored + 1, &thread, sizeof thread);
    }
    size_t unpadded = offsetof(struct logged_thread, id);
    struct logged_thread *shared = catalog_find(&log->threads, &thread, unpadded);
    if (!shared && log->threads.values->len >= 2 * MAX_THREADS)
        memset(thread.name, 0, sizeof thread.name);
    return shared ? shared : catalog_intern(&log->threads, &thread, unpadded, sizeof thread);
}

static const struct code_place *log_place(struct wait_log *log, struct code_place place)
{
    return catalog_intern(&log->places, &place, sizeof place, sizeof place);
}

static size_t size_of_stack(size_t depth)
{
    return sizeof(struct logged_stack) + depth * sizeof(void *);
}

const struct logged_stack *log_marker(struct wait_log *log, uintptr_t marker)
{
    struct logged_stack *key = g_alloca(size_of_stack(1));
    key->depth = 1;
    key->frames[0] = log_place(log, (struct code_place){NULL, marker});
    return catalog_intern(&log->stacks, key, size_of_stack(1), size_of_stack(1));
}

static const struct logged_stack *past_limit(struct wait_log *log)
{
    log->reached_limit = true;
    return log_marker(log, FRAME_PAST_LIMIT);
}

const struct logged_stack *log_stack(struct wait_log *log, struct address_space *space,
                                     const struct short_stack *stack)
{
    bool is_full = log->stack_bytes + log->places.values->len * PLACE_BYTES > MAX_STACK_BYTES;
    size_t size = size_of_stack(stack->depth);
    struct logged_stack *key = g_alloca(size);
    key->depth = stack->depth;
    for (size_t i = 0; i < stack->depth; i++) {
        struct code_place place = {NULL, stack->frames[i]};
        if (place.address > STACK_GUESSED)
            place = address_space_find(space, place.address);
        key->frames[i] =
            is_full ? catalog_find(&log->places, &place, sizeof place) : log_place(log, place);
    }
    const struct logged_stack *known = catalog_find(&log->stacks, key, size);
    if (known || is_full)
        return known ? known : past_limit(log);
    log->stack_bytes += size;
    return catalog_intern(&log->stacks, key, size, size);
}

struct logged_wait *log_find_wait(const struct wait_log *log, struct wait_key key)
{
    return catalog_find(&log->waits, &key, sizeof key);
}

struct logged_wait *log_wait(struct wait_log *log, struct wait_key key)
{
    if (log->waits.values->len >= MAX_WAITS && !catalog_find(&log->waits, &key, sizeof key))
        key = (struct wait_key){key.thread, past_limit(log), NULL, key.reason};
    return catalog_intern(&log->waits, &key, sizeof key, sizeof(struct logged_wait));
}
