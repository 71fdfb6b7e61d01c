#include "model/idle_threads.h"

#include "model/waits.h"

/* Both must hold: where many threads queue for one lock, each of them works very little. */
enum { LEAST_LIFE_PER_WORK = 200, LEAST_BUSIEST_PER_WORK = 20 };

struct thread_key {
    int64_t id;
    const struct process *process;
    const char *name; /* where threads are summed by it */
};

struct thread_activity {
    struct thread_key key;
    uint64_t life, work;
};

static struct thread_key key_of(const struct labels *labels)
{
    return (struct thread_key){labels->thread_id, labels->process,
                               labels->thread_id ? NULL : labels->thread_name};
}

static void add_activity(struct catalog *threads, const struct tally *tally)
{
    TALLY_EACH(stack, tally) {
        struct thread_key key = key_of(stack->labels);
        struct thread_activity *thread = catalog_intern(threads, &key, sizeof key, sizeof *thread);
        enum wait_reason reason = labels_wait_reason(stack->labels);
        thread->life += tally_amount(tally, stack);
        if (reason == WAIT_NONE || reason == WAIT_FILE || reason == WAIT_PAGE_FAULT)
            thread->work += tally_amount(tally, stack);
    }
}

void profile_find_idle_threads(struct profile *profile)
{
    struct catalog threads;
    catalog_init(&threads);
    add_activity(&threads, &profile->samples);
    add_activity(&threads, &profile->waits);
    uint64_t busiest = 0;
    CATALOG_EACH(const struct thread_activity, thread, &threads) {
        busiest = MAX(busiest, thread->work);
    }
    CATALOG_EACH(const struct thread_activity, thread, &threads) {
        if (thread->work < thread->life / LEAST_LIFE_PER_WORK &&
            thread->work < busiest / LEAST_BUSIEST_PER_WORK)
            catalog_intern(&profile->idle_threads, &thread->key, sizeof thread->key,
                           sizeof thread->key);
    }
    catalog_clear(&threads);
}

bool is_of_idle_thread(const struct profile *profile, const struct labels *labels)
{
    struct thread_key key = key_of(labels);
    return catalog_find(&profile->idle_threads, &key, sizeof key);
}
