/* Each scenario calls leaf 1000 times and meets a signal. */
#undef NDEBUG
#include "process.h"

#include <assert.h>
#include <signal.h>
#include <sys/mman.h>

EMPTY_FUNCTION(leaf)
EMPTY_FUNCTION(in_handler)
EMPTY_FUNCTION(busy_leaf)

#define AFTER_WORK(name, action)                                                                   \
    SCENARIO(name)                                                                                 \
    {                                                                                              \
        call_times(leaf, 1000);                                                                    \
        action;                                                                                    \
    }

static int *volatile unmapped = (int *)0x120;
static volatile int always = 1;

DISTINCT void faulting_function(void)
{
    *unmapped = 1;
}

DISTINCT void read_past_end_of_file(void)
{
    volatile char *page = mmap(NULL, 1, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
    REQUIRE(page != MAP_FAILED && *page);
}

DISTINCT int recurse(void) /* NOLINT(misc-no-recursion): it is meant to overflow */
{
    volatile char frame[200];
    frame[0] = 1;
    return always ? recurse() + frame[0] : 0;
}

static void *overflow(void *unused)
{
    recurse();
    return unused;
}

DISTINCT void write_to_closed_pipe(void)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0 && close(ends[0]) == 0);
    REQUIRE(write(ends[1], "x", 1) == -1 && errno == EPIPE);
}

DISTINCT void free_twice(void)
{
    void *volatile block = malloc(10);
    free(block);
    free(block); /* NOLINT(clang-analyzer-unix.Malloc) */
}

static void note_signal(int number)
{
    (void)number;
    in_handler();
}

static void raise_again(int number)
{
    in_handler();
    signal(number, SIG_DFL);
    raise(number);
}

static void handle(int number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    REQUIRE(sigaction(number, &action, NULL) == 0);
}

static sigset_t block(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    REQUIRE(sigprocmask(SIG_BLOCK, &set, NULL) == 0);
    return set;
}

static pthread_barrier_t together;

static void *fault_together(void *unused)
{
    pthread_barrier_wait(&together);
    faulting_function();
    return unused;
}

DISTINCT void fault_in_four_threads(void)
{
    pthread_barrier_init(&together, NULL, 4);
    for (int i = 0; i < 3; i++)
        start_thread(fault_together, NULL);
    fault_together(NULL);
}

static void *stay_busy(void *unused)
{
    busy_leaf();
    pthread_barrier_wait(&together);
    while (always)
        busy_leaf();
    return unused;
}

DISTINCT void wait_among_busy_threads(void)
{
    pthread_barrier_init(&together, NULL, 3);
    start_thread(stay_busy, NULL);
    start_thread(stay_busy, NULL);
    block(SIGTERM);
    pthread_barrier_wait(&together);
    meet_test();
}

DISTINCT void save_and_restore_action(void)
{
    struct sigaction own = {.sa_handler = note_signal};
    struct sigaction saved;
    REQUIRE(sigaction(SIGTERM, &own, &saved) == 0 && raise(SIGTERM) == 0);
    REQUIRE(sigaction(SIGTERM, &saved, NULL) == 0);
    raise(SIGTERM);
}

DISTINCT void reset_every_action(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
}

DISTINCT void take_with_sigwait(void)
{
    sigset_t set = block(SIGTERM);
    int number;
    REQUIRE(kill(getpid(), SIGTERM) == 0 && sigwait(&set, &number) == 0 && number == SIGTERM);
}

AFTER_WORK(waits, meet_test())
AFTER_WORK(waits_among_busy_threads, wait_among_busy_threads())
AFTER_WORK(spins_and_is_interrupted, (spin_ms(100), raise(SIGINT)))

AFTER_WORK(bad_pointer, faulting_function())
AFTER_WORK(bad_pointer_in_four_threads, fault_in_four_threads())
AFTER_WORK(bus_error, read_past_end_of_file())
AFTER_WORK(trap, __builtin_trap())
AFTER_WORK(stack_overflow, recurse())
AFTER_WORK(stack_overflow_in_thread, join_thread(start_thread(overflow, NULL)))
AFTER_WORK(broken_pipe, write_to_closed_pipe())
AFTER_WORK(aborts, abort())
AFTER_WORK(failed_assertion, assert(!always))
AFTER_WORK(double_free, free_twice())
AFTER_WORK(aborts_while_blocked, (block(SIGABRT), abort()))
AFTER_WORK(aborts_while_ignored, (handle(SIGABRT, SIG_IGN, 0), abort()))
AFTER_WORK(resets_every_action, (reset_every_action(), raise(SIGTERM)))

AFTER_WORK(aborts_past_handler, (handle(SIGABRT, note_signal, 0), abort()))
AFTER_WORK(asserts_past_handler, handle(SIGABRT, note_signal, 0); assert(!always))
AFTER_WORK(handler_raises_again, (handle(SIGTERM, raise_again, 0), raise(SIGTERM)))
AFTER_WORK(one_shot_handler, (handle(SIGSEGV, note_signal, SA_RESETHAND), faulting_function()))
AFTER_WORK(one_shot_sysv_handler, (sysv_signal(SIGINT, note_signal), raise(SIGINT), raise(SIGINT)))
AFTER_WORK(restores_saved_action, save_and_restore_action())

AFTER_WORK(handles_it, (handle(SIGTERM, note_signal, 0), raise(SIGTERM), meet_test()))
AFTER_WORK(ignores_it, (handle(SIGPIPE, SIG_IGN, 0), write_to_closed_pipe(), meet_test()))
AFTER_WORK(waits_for_it, (take_with_sigwait(), meet_test()))
AFTER_WORK(raises_it, (raise((int)number_argument(0)), meet_test()))

static const char *name_of(void (*handler)(int))
{
    if (handler == SIG_DFL || handler == SIG_IGN)
        return handler == SIG_DFL ? "default" : "ignored";
    return handler == note_signal ? "own" : "foreign";
}

static void print_action(int number)
{
    struct sigaction action;
    REQUIRE(sigaction(number, NULL, &action) == 0);
    printf(" %s/%x/%d", name_of(action.sa_handler),
           action.sa_flags & (SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER | SA_RESETHAND),
           sigismember(&action.sa_mask, SIGWINCH));
}

SCENARIO(prints_actions)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGSEGV, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        print_action(numbers[i]);
        printf(" %s", name_of(signal(numbers[i], note_signal)));
        print_action(numbers[i]);
        printf(" %s", name_of(signal(numbers[i], SIG_DFL)));
        print_action(numbers[i]);
        printf(" %s", name_of(sysv_signal(numbers[i], SIG_IGN)));
        handle(numbers[i], note_signal, SA_RESETHAND);
        print_action(numbers[i]);
        raise(numbers[i]);
        print_action(numbers[i]);
        printf("\n");
    }
}

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
void (*bsd_signal(int number, void (*handler)(int)))(int);

static void print_outcome(int number, const char *outcome)
{
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf(" %s,%d", outcome, sigismember(&mask, number));
    print_action(number);
}

SCENARIO(prints_older_calls)
{
    static const int numbers[] = {SIGTERM, SIGURG, SIGWINCH};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        int number = numbers[i];
        print_outcome(number, name_of(bsd_signal(number, note_signal)));
        print_outcome(number, siginterrupt(number, 1) ? "failed" : "done");
        print_outcome(number, name_of(signal(number, note_signal)));
        print_outcome(number, siginterrupt(number, 0) ? "failed" : "done");
        print_outcome(number, name_of(sigset(number, SIG_HOLD)));
        raise(number);
        print_outcome(number, sigset(number, note_signal) == SIG_HOLD ? "held" : "free");
        print_outcome(number, sigignore(number) ? "failed" : "done");
        raise(number);
        print_outcome(number, name_of(sigset(number, SIG_DFL)));
        printf("\n");
    }
    printf("%d %d %d\n", sigignore(SIGKILL), siginterrupt(0, 1), sigset(0, SIG_DFL) == SIG_ERR);
}

SCENARIO_MAIN
