/* Linked into a program with --wrap=pthread_create: interrupts each thread often, walks its stack
 * both ways, and prints the tally at exit. */
#include "load.h"
#include "os/loader.h"
#include "unwind/unwind.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>
#include <unwind.h>

enum { DEPTH = 200, PAUSE_NS = 200000 };

struct trace {
    uintptr_t addresses[DEPTH];
    int count;
    bool last_was_interrupted;
};

struct start {
    void *(*routine)(void *);
    void *argument;
};

static atomic_int samples, identical, contradicted, complete;
static _Thread_local timer_t timer;
static _Thread_local double last_sample_ms;
static _Thread_local sigjmp_buf *volatile libgcc_escape;

static bool add(void *closure, uintptr_t address)
{
    struct trace *trace = closure;
    trace->addresses[trace->count++] = address;
    return trace->count < DEPTH;
}

static _Unwind_Reason_Code add_libgcc(struct _Unwind_Context *context, void *closure)
{
    struct trace *trace = closure;
    int interrupted;
    uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
    if (!pc || (!trace->count && !interrupted))
        return _URC_NO_REASON;
    if (interrupted && trace->count && !trace->last_was_interrupted)
        trace->addresses[trace->count - 1]++; /* a signal's trampoline, which made no call */
    trace->last_was_interrupted = interrupted;
    return add(trace, pc - !interrupted) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* libgcc faults where the data is wrong, as in the last instructions of a throw. */
static void on_fault(int number)
{
    if (libgcc_escape)
        siglongjmp(*libgcc_escape, 1);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

static void walk_with_libgcc(struct trace *trace)
{
    sigjmp_buf escape;
    libgcc_escape = &escape;
    if (!sigsetjmp(escape, 1))
        _Unwind_Backtrace(add_libgcc, trace);
    libgcc_escape = NULL;
}

static void compare_walks(const void *context)
{
    struct unwinder unwinder = {0};
    struct trace ours = {0}, theirs = {0};
    bool is_complete = unwind_from_signal(&unwinder, context, add, &ours) != UNWIND_LOST;
    walk_with_libgcc(&theirs);
    /* Ours may go further: libgcc stops wherever there is no unwind data. */
    bool differs = is_complete && ours.count < theirs.count;
    for (int i = 0; i < ours.count && i < theirs.count; i++) {
        uintptr_t distance = ours.addresses[i] - theirs.addresses[i];
        bool may_end_a_fiber = i == ours.count - 1; /* libgcc does not know that trampoline */
        differs |= distance > may_end_a_fiber;
    }
    samples++;
    identical += !differs && ours.count == theirs.count;
    contradicted += differs;
    complete += is_complete;
}

/* By the wall clock, since CPU timers fire only once a tick. */
static void arm_timer(void)
{
    last_sample_ms = thread_cpu_ms();
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = PAUSE_NS}, NULL);
}

static void on_timer(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    int saved_errno = errno;
    bool was_running = thread_cpu_ms() - last_sample_ms > PAUSE_NS / 2e6;
    if (was_running)
        compare_walks(context);
    arm_timer();
    errno = saved_errno;
}

static void mask_timer(int how)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGPROF);
    sigaddset(&set, SIGSEGV);
    pthread_sigmask(how, &set, NULL);
}

static void sample_this_thread(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    event._sigev_un._tid = gettid();
    REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    mask_timer(SIG_UNBLOCK);
    arm_timer();
}

static void *run_thread(void *closure)
{
    struct start start = *(struct start *)closure;
    free(closure);
    sample_this_thread();
    void *result = start.routine(start.argument);
    mask_timer(SIG_BLOCK);
    timer_delete(timer);
    return result;
}

__typeof__(pthread_create) __real_pthread_create;

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument)
{
    struct start *start = malloc(sizeof *start);
    REQUIRE(start);
    *start = (struct start){routine, argument};
    return __real_pthread_create(thread, attributes, run_thread, start);
}

static void report(void)
{
    mask_timer(SIG_BLOCK);
    fprintf(stderr, "%d %d %d %d\n", samples, identical, contradicted, complete);
}

__attribute__((constructor)) static void begin(void)
{
    walk_with_libgcc(&(struct trace){0}); /* its first use takes a lock and calls malloc */
    loader_prepare();
    unwind_prepare();
    struct sigaction action = {.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGPROF, &action, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_fault}, NULL);
    REQUIRE(atexit(report) == 0);
    sample_this_thread();
}
