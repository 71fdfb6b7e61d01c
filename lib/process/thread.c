#include "thread.h"

#include "damage.h"
#include "os/libc.h"
#include "os/process.h"
#include "signals/abort_mask.h"
#include "signals/actions.h"
#include "snapshot/thread_name.h"
#include "thread_key.h"
#include "thread_pool.h"

#include <limits.h>

/* The key's value in the main thread. After pthread_exit the kernel never says that it has gone. */
static char main_thread_mark;

_Atomic bool samples_threads;

/* Opaque to the compiler, which would otherwise make a second copy of the call below. */
static void *(*volatile start_site)(void *(*routine)(void *), void *argument);

static void *call_start_routine(void *(*routine)(void *), void *argument)
{
    void *result = routine(argument);
    __asm__ volatile("" : "+r"(result)); /* no tail call */
    return result;
}

static void *own_return_address(void *unused)
{
    (void)unused;
    return __builtin_return_address(0);
}

static void on_thread_end(void *value)
{
    if (value == &main_thread_mark) {
        callbacks_abandon();
        return;
    }
    struct thread *thread = value;
    /* Stay for the last round, so that other keys' destructors are sampled. */
    if (++thread->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
        thread_key_set(thread);
        /* Not in the last, where sanitizers drop the state that a callback would need. */
        if (thread->destructor_rounds == PTHREAD_DESTRUCTOR_ITERATIONS - 1)
            trace_thread_end();
        return;
    }
    signal_set mask = signals_block_all();
    weigh_thread_end(&thread->sampler);
    refresh_thread_name(&thread->recorder);
    thread->recipient.thread_id = 0;
    pool_reuse_with_signals_blocked(thread);
    signals_restore(mask);
}

void threads_prepare(void)
{
    signal_stacks_prepare();
    start_site = call_start_routine;
    thread_start_site = (uintptr_t)start_site(own_return_address, NULL);
}

/* With signals blocked. Takes the mask from before that, and returns the one to go on with. */
static signal_set attach(struct thread *thread, enum thread_age age, signal_set mask)
{
    pid_t thread_id = kernel_thread_id();
    recorder_attach(&thread->recorder, thread_id);
    damage_seal_thread();
    callbacks_attach(&thread->trace.callbacks);
    refresh_thread_name(&thread->recorder);
    signal_stack_offer(&thread->signal_stack);
    /* Either this sees the start, or threads_start_sampling sees the ID. */
    if (samples_threads)
        sampler_start(&thread->sampler, age);
    recipient_attach(&thread->recipient, thread_id);
    return abort_mask_adopt(carrier_adopt_mask(mask));
}

static void *thread_main(void *closure)
{
    struct thread *thread = closure;
    void *(*routine)(void *) = thread->routine;
    void *argument = thread->argument;

    signal_set mask = signals_block_all();
    /* A signal handler may have come first, and its hook has had the thread adopted. */
    if (this_recorder)
        this_recorder->thread_creator = thread->recorder.thread_creator;
    else
        mask = attach(thread, THREAD_IS_NEW, mask);
    signals_restore(mask);

    bool is_attached = this_thread() == thread;
    /* Not with signals blocked: it may wait for malloc's lock. */
    if (!is_attached || !thread_key_set(thread))
        pool_reuse_once_gone(thread);
    if (is_attached)
        trace_thread_start();
    return start_site(routine, argument);
}

static struct thread *take_thread(size_t stack_size)
{
    return runtime_is_present() && in_owner_process() ? pool_take(stack_size) : NULL;
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    size_t size = 0;
    pthread_attr_t defaults;
    if (attributes) {
        pthread_attr_getstacksize(attributes, &size);
    } else if (pthread_attr_init(&defaults) == 0) {
        pthread_attr_getstacksize(&defaults, &size);
        pthread_attr_destroy(&defaults);
    }
    return size;
}

int thread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
                  void *argument, uintptr_t creator)
{
    struct thread *thread = take_thread(stack_size_of(attributes));
    if (thread) {
        actions_note_threads();
        if (thread_key_create(on_thread_end) && kernel_thread_id() == owner_process)
            thread_key_set(&main_thread_mark);
        thread->routine = routine;
        thread->sampler.start_routine = (uintptr_t)routine;
        thread->argument = argument;
        /* Within the call, since the return address may belong to the next line. */
        thread->recorder.thread_creator = creator - 1;
    }
    bool revealed = carrier_reveal();
    abort_mask_reveal();
    int error = libc_pthread_create(handle, attributes, thread ? thread_main : routine,
                                    thread ? thread : argument);
    abort_mask_conceal();
    carrier_conceal(revealed);
    if (error && thread)
        pool_reuse_once_gone(thread);
    return error;
}

bool thread_adopt(void)
{
    signal_set mask = signals_block_all();
    struct thread *thread = this_recorder ? NULL : take_thread(0);
    if (thread) {
        mask = attach(thread, THREAD_HAS_RUN, mask);
        /* Not through the key: setting it may call malloc, and this may be within it.
         * The main thread's ID lasts as long as the process. */
        if (thread->recorder.thread_id != owner_process) {
            actions_note_threads();
            pool_reuse_once_gone(thread);
        }
    }
    signals_restore(mask);
    if (thread)
        trace_thread_start();
    return this_recorder != NULL;
}

void threads_start_sampling(void)
{
    samples_threads = true;
    atomic_thread_fence(memory_order_seq_cst);
    for (struct recorder *recorder = READ_SHARED(all_recorders); recorder;
         recorder = recorder->next) {
        pid_t thread_id = __atomic_load_n(&recorder->thread_id, __ATOMIC_SEQ_CST);
        if (recorder == this_recorder)
            sampler_start(&this_thread()->sampler, THREAD_HAS_RUN);
        else if (thread_id)
            sampler_invite(&((struct thread *)recorder)->sampler, thread_id);
    }
}

void threads_stop_sampling(void)
{
    samples_threads = false;
    if (this_thread())
        sampler_rest(&this_thread()->sampler);
}

void threads_drop_timers(void)
{
    for (struct recorder *each = READ_SHARED(all_recorders); each; each = each->next)
        sampler_drop_timers(&((struct thread *)each)->sampler);
}

void threads_after_fork(void)
{
    pool_after_fork();
    tick_weights_after_fork();
    if (!this_thread())
        return;
    sampler_forget_sources(&this_thread()->sampler);
    this_thread()->sampler.invitation = 0;
    if (samples_threads)
        sampler_start(&this_thread()->sampler, THREAD_IS_NEW);
}
