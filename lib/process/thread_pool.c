#include "thread_pool.h"

#include "os/process.h"
#include "signals/stack.h"
#include "snapshot/archive.h"

/* One mapping holds the signal stack, the thread, and its tables' first memory. */
enum { FIRST_BLOCK_SIZE = 48 << 10 };

/* More than one, so that the queue shrinks even if long-lived threads stand in it. */
enum { CHECKS_PER_TAKE = 3 };

static struct thread *first_watched, *last_watched;

void pool_reuse_once_gone(struct thread *thread)
{
    thread->next_in_queue = NULL;
    *(first_watched ? &last_watched->next_in_queue : &first_watched) = thread;
    last_watched = thread;
}

bool pool_thread_has_gone(const struct thread *thread)
{
    pid_t thread_id = thread->recorder.thread_id;
    return !thread_id || KERNEL_CALL(SYS_tgkill, owner_process, thread_id, 0) == -ESRCH;
}

static struct thread *recycled(struct thread *thread)
{
    sampler_stop(&thread->sampler);
    sampler_forget_sources(&thread->sampler);
    if (thread->recorder.thread_id)
        archive_ended_thread(&thread->recorder);
    thread->recorder.thread_id = 0;
    thread->recipient.thread_id = 0;
    thread->sampler.start_routine = 0;
    thread->destructor_rounds = 0;
    thread_trace_reset(&thread->trace);
    return thread;
}

static struct thread *new_thread(void)
{
    char *memory = kernel_map(SIGNAL_STACK_SIZE + sizeof(struct thread) + FIRST_BLOCK_SIZE);
    if (!memory)
        return NULL;
    struct thread *thread = (struct thread *)(memory + SIGNAL_STACK_SIZE);
    recorder_enlist(&thread->recorder, thread + 1, FIRST_BLOCK_SIZE);
    recipient_enlist(&thread->recipient);
    return thread;
}

struct thread *pool_take(void)
{
    for (int checks = 0; first_watched && checks < CHECKS_PER_TAKE; checks++) {
        struct thread *thread = first_watched;
        first_watched = thread->next_in_queue;
        if (pool_thread_has_gone(thread))
            return recycled(thread);
        pool_reuse_once_gone(thread);
    }
    return new_thread();
}

void *pool_signal_stack_of(struct thread *thread)
{
    return (char *)thread - SIGNAL_STACK_SIZE;
}

void pool_after_fork(void)
{
    first_watched = NULL;
}
