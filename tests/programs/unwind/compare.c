/* Linked or preloaded into a program: walks each sample with libgcc's unwinder too. */
#include "../../../lib/unwind/unwind.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/time.h>
#include <unwind.h>

enum { DEPTH = 200 };

struct trace {
    uintptr_t addresses[DEPTH];
    int count;
};

static atomic_int samples, agreed, complete, in_plt;

static bool add(void *closure, uintptr_t address)
{
    struct trace *trace = closure;
    trace->addresses[trace->count++] = address;
    return trace->count < DEPTH;
}

static _Unwind_Reason_Code add_libgcc(struct _Unwind_Context *context, void *closure)
{
    int interrupted;
    uintptr_t pc = _Unwind_GetIPInfo(context, &interrupted);
    if (!pc || (!((struct trace *)closure)->count && !interrupted))
        return _URC_NO_REASON;
    return add(closure, pc - !interrupted) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void sample(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    struct unwinder unwinder = {0};
    struct trace ours = {0}, theirs = {0};
    complete += unwind_from_signal(&unwinder, context, add, &ours) != UNWIND_LOST;
    _Unwind_Backtrace(add_libgcc, &theirs);
    /* libgcc stops in a PLT that has no unwind data. */
    bool plt = unwind_in_executable_plt(ours.addresses[0]);
    bool same = ours.count == theirs.count || (plt && theirs.count == 1);
    for (int i = 0; i < theirs.count; i++)
        same &= ours.addresses[i] == theirs.addresses[i];
    samples++;
    agreed += same;
    in_plt += plt;
}

__attribute__((constructor)) static void start(void)
{
    _Unwind_Backtrace(add_libgcc, &(struct trace){0}); /* its first use takes a lock */
    unwind_prepare(true);
    struct sigaction action = {.sa_sigaction = sample, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGPROF, &action, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
}

__attribute__((destructor)) static void report(void)
{
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    printf("%d %d %d %d\n", samples, agreed, complete, in_plt);
}
