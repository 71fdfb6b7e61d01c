#include "thread_pool.h"

#include "os/process.h"
#include "profile_lock.h"
#include "snapshot/window_counts.h"

/* One mapping holds the thread and its tables' first memory. */
enum { FIRST_BLOCK_SIZE = 48 << 10 };

/* More than one, so that the queue shrinks even if long-lived threads stand in it. */
enum { CHECKS_PER_TAKE = 3 };

/* While a dump holds the archive, this many new threads get fresh memory. Later ones count on in
 * what an ended thread recorded, which then has their ID and name. */
enum { MOST_FRESH_THREADS_PER_DUMP = 256 };

static struct lock lock;
static struct thread *first_watched, *last_watched;

static void watch(struct thread *thread)
{
    thread->next_in_queue = NULL;
    *(first_watched ? &last_watched->next_in_queue : &first_watched) = thread;
    last_watched = thread;
}

void pool_reuse_with_signals_blocked(struct thread *thread)
{
    lock_take_with_signals_blocked(&lock);
    watch(thread);
    lock_release_keeping_signals_blocked(&lock);
}

void pool_reuse_once_gone(struct thread *thread)
{
    signal_set mask = signals_block_all();
    pool_reuse_with_signals_blocked(thread);
    signals_restore(mask);
}

bool pool_thread_has_gone(const struct thread *thread)
{
    pid_t thread_id = thread->recorder.thread_id;
    return !thread_id || KERNEL_CALL(SYS_tgkill, owner_process, thread_id, 0) == -ESRCH;
}

/* Returns whether the state may be reused. It never waits: a dump can take long. */
static bool put_counts_away(struct thread *thread)
{
    static unsigned refusals;
    if (!thread->recorder.thread_id || !wants_details())
        return true;
    if (!lock_try_with_signals_blocked(&profile_lock))
        return ++refusals > MOST_FRESH_THREADS_PER_DUMP * CHECKS_PER_TAKE;
    window_counts_gather_ended_thread(&thread->recorder);
    archive_ended_thread(&thread->recorder);
    thread->recorder.thread_id = 0;
    lock_release_keeping_signals_blocked(&profile_lock);
    refusals = 0;
    return true;
}

static struct thread *recycled(struct thread *thread)
{
    sampler_stop(&thread->sampler);
    sampler_cancel_invitation(&thread->sampler);
    sampler_forget_sources(&thread->sampler);
    WRITE_SHARED(thread->recorder.thread_id, 0);
    thread->recipient.thread_id = 0;
    thread->sampler.start_routine = 0;
    thread->destructor_rounds = 0;
    thread_trace_reset(&thread->trace);
    return thread;
}

static struct thread *new_thread(void)
{
    struct thread *thread = kernel_map(sizeof *thread + FIRST_BLOCK_SIZE);
    if (!thread)
        return NULL;
    thread->seal = seal_for(thread);
    recorder_enlist(&thread->recorder, thread + 1, FIRST_BLOCK_SIZE);
    recipient_enlist(&thread->recipient);
    return thread;
}

static struct thread *take_locked(void)
{
    for (int checks = 0; first_watched && checks < CHECKS_PER_TAKE; checks++) {
        struct thread *thread = first_watched;
        first_watched = thread->next_in_queue;
        if (pool_thread_has_gone(thread) && put_counts_away(thread))
            return recycled(thread);
        watch(thread);
    }
    return new_thread();
}

struct thread *pool_take(size_t stack_size)
{
    lock_take(&lock);
    struct thread *thread = take_locked();
    if (thread && !signal_stack_provide(&thread->signal_stack, stack_size)) {
        watch(thread);
        thread = NULL;
    }
    lock_release(&lock);
    return thread;
}

void pool_enlarge_signal_stacks(void)
{
    if ((runtime_is_present() && !in_owner_process()) || !signal_stacks_note_handler())
        return;
    lock_take(&lock);
    for (struct recorder *recorder = all_recorders; recorder; recorder = recorder->next)
        signal_stack_open_reserve(&((struct thread *)recorder)->signal_stack);
    lock_release(&lock);
}

bool pool_shrink_signal_stack(void)
{
    if (!this_thread() || !in_owner_process())
        return false;
    lock_take(&lock);
    bool has_shrunk = signal_stack_drop_reserve(&this_thread()->signal_stack);
    lock_release(&lock);
    return has_shrunk;
}

void pool_after_fork(void)
{
    lock_clear(&lock);
    first_watched = NULL;
}
