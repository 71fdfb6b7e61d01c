/* Usage: hooks SCENARIO. Each checks what its callbacks hear. */
#include "load.h"

#include <errno.h>
#include <gmon2.h>
#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALLBACKS(...) (&(struct gmon2_callbacks){sizeof(struct gmon2_callbacks), __VA_ARGS__})
#define COUNTER CALLBACKS(.function_entry = count_leaf)

/* With -falign-functions=64. */
enum { FUNCTION_SIZE = 64 };

EMPTY_FUNCTION(leaf)
EMPTY_FUNCTION(helper)

static void count_leaf(void *count, uintptr_t caller, uintptr_t callee)
{
    (void)caller;
    if (callee - (uintptr_t)leaf < FUNCTION_SIZE)
        atomic_fetch_add((_Atomic long *)count, 1);
}

static pthread_t start(void *(*routine)(void *))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, routine, NULL) == 0);
    return thread;
}

static pthread_barrier_t barrier;

/* Between the phases it makes no new call, so only its tables can tell it of a hook. */
static void *call_in_phases(void *unused)
{
    for (volatile int phase = 0; phase < 4; phase++) {
        call_times(leaf, 1000);
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
    }
    return unused;
}

static void running_threads(void)
{
    _Atomic long count = 0;
    pthread_barrier_init(&barrier, NULL, 3);
    pthread_t threads[] = {start(call_in_phases), start(call_in_phases)};
    static const long heard[] = {0, 2000, 2000, 4000};
    for (int phase = 0; phase < 4; phase++) {
        pthread_barrier_wait(&barrier);
        REQUIRE(count == heard[phase]);
        REQUIRE((phase % 2 ? gmon2_remove_hook : gmon2_add_hook)(COUNTER, &count) == 0);
        pthread_barrier_wait(&barrier);
    }
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

static _Atomic int is_stopped;
static _Atomic long calls_made;

static void *call_until_stopped(void *unused)
{
    long calls = 0;
    for (; !is_stopped; calls++)
        leaf();
    calls_made += calls;
    return unused;
}

static void check_alive(void *is_alive, uintptr_t caller, uintptr_t callee)
{
    (void)caller, (void)callee;
    for (int i = 0; i < 200; i++)
        REQUIRE(*(_Atomic int *)is_alive);
}

static void churn(void)
{
    static _Atomic int is_alive[100];
    pthread_t threads[] = {start(call_until_stopped), start(call_until_stopped)};
    for (int round = 0; round < 100; round++) {
        is_alive[round] = 1;
        REQUIRE(gmon2_add_hook(CALLBACKS(.function_entry = check_alive), &is_alive[round]) == 0);
        usleep(100);
        REQUIRE(gmon2_remove_hook(CALLBACKS(.function_entry = check_alive), &is_alive[round]) == 0);
        is_alive[round] = 0;
        usleep(100);
    }
    is_stopped = 1;
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    printf("%ld\n", calls_made);
}

static void make_a_mess(void *depth, uintptr_t caller, uintptr_t callee)
{
    char text[64];
    REQUIRE(++*(int *)depth == 1);
    helper();
    snprintf(text, sizeof text, "%f", pow((double)caller, 0.3) / sin((double)callee));
    free(strdup(text));
    errno = EDOM;
    --*(int *)depth;
}

DISTINCT double weigh(double a, double b, double c, double d, double e, double f, double g,
                      double h, long i, long j, long k, long l, long m, long n)
{
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h +
           (double)(i + 2 * j + 3 * k + 4 * l + 5 * m + 6 * n);
}

static void registers(void)
{
    int depth = 0;
    REQUIRE(gmon2_add_hook(CALLBACKS(.function_entry = make_a_mess), &depth) == 0);
    for (volatile int i = 1; i <= 100; i++) {
        errno = i;
        REQUIRE(weigh(i, i, i, i, i, i, i, i, i, i, i, i, i, i) == 57 * i);
        REQUIRE(errno == i);
    }
    REQUIRE(gmon2_remove_hook(CALLBACKS(.function_entry = make_a_mess), &depth) == 0);
}

static _Thread_local char story[16];
static pthread_key_t key;

static void note_start(void *unused)
{
    (void)unused;
    story[strlen(story)] = 's';
}

static void note_leaf(void *unused, uintptr_t caller, uintptr_t callee)
{
    (void)unused, (void)caller;
    if (callee - (uintptr_t)leaf < FUNCTION_SIZE)
        story[strlen(story)] = 'l';
}

static void tell_story(void *stream)
{
    fprintf(stream, "%se\n", story);
}

static void destroy_value(void *unused)
{
    (void)unused;
    leaf();
}

static void *call_and_exit(void *unused)
{
    pthread_setspecific(key, &key);
    leaf();
    pthread_exit(unused);
}

static void thread_events(void)
{
    pthread_key_create(&key, destroy_value);
    REQUIRE(gmon2_add_hook(CALLBACKS(.function_entry = note_leaf, .thread_start = note_start,
                                     .thread_end = tell_story),
                           stdout) == 0);
    for (int i = 0; i < 5; i++)
        pthread_join(start(call_and_exit), NULL);
}

static void remove_self(void *count, uintptr_t caller, uintptr_t callee)
{
    (void)caller, (void)callee;
    ++*(int *)count;
    REQUIRE(gmon2_remove_hook(CALLBACKS(.function_entry = remove_self), count) == -EINPROGRESS);
}

static void results(void)
{
    static _Atomic long counts[33];
    REQUIRE(gmon2_add_hook(NULL, NULL) == -EINVAL);
    REQUIRE(gmon2_add_hook(&(struct gmon2_callbacks){0}, NULL) == -EINVAL);
    REQUIRE(gmon2_remove_hook(COUNTER, counts) == -ENOENT);
    for (int i = 0; i < 32; i++)
        REQUIRE(gmon2_add_hook(COUNTER, &counts[i]) == 0);
    REQUIRE(gmon2_add_hook(COUNTER, &counts[5]) == -EEXIST);
    REQUIRE(gmon2_add_hook(COUNTER, &counts[32]) == -ENOSPC);
    leaf();
    for (int i = 0; i < 32; i++)
        REQUIRE(gmon2_remove_hook(COUNTER, &counts[i]) == 0 && counts[i] == 1);

    struct {
        struct gmon2_callbacks known;
        void (*later)(void);
    } longer = {{.size = sizeof longer, .function_entry = count_leaf}, leaf};
    REQUIRE(gmon2_add_hook(&longer.known, counts) == -E2BIG);
    longer.later = NULL;
    REQUIRE(gmon2_add_hook(&longer.known, counts) == 0 && gmon2_remove_hook(COUNTER, counts) == 0);

    int count = 0;
    REQUIRE(gmon2_add_hook(CALLBACKS(.function_entry = remove_self), &count) == 0);
    call_times(leaf, 3);
    REQUIRE(gmon2_remove_hook(CALLBACKS(.function_entry = remove_self), &count) == -ENOENT);
    REQUIRE(count == 1);
}

static void switches_and_fork(void)
{
    _Atomic long count = 0;
    REQUIRE(gmon2_add_hook(COUNTER, &count) == 0);
    moncontrol(0);
    leaf();
    moncontrol(1);
    gmon2_thread_control(0);
    leaf();
    gmon2_thread_control(1);
    gmon2_region_begin("region");
    call_times(leaf, 2);
    gmon2_region_end();
    REQUIRE(count == 2);
    if (fork() == 0) {
        call_times(leaf, 5);
        exit(count != 7 || gmon2_remove_hook(COUNTER, &count) != 0);
    }
    int status;
    REQUIRE(wait(&status) > 0 && status == 0 && gmon2_remove_hook(COUNTER, &count) == 0);
}

static sigjmp_buf target;

static void jump(int number)
{
    siglongjmp(target, number);
}

static void raise_once(void *count, uintptr_t caller, uintptr_t callee)
{
    count_leaf(count, caller, callee);
    if (*(_Atomic long *)count == 1)
        raise(SIGUSR1);
}

static void exit_thread(void *unused, uintptr_t caller, uintptr_t callee)
{
    (void)caller;
    if (callee - (uintptr_t)leaf < FUNCTION_SIZE)
        pthread_exit(unused);
}

static void left_callbacks(void)
{
    static _Atomic long count;
    signal(SIGUSR1, jump);
    REQUIRE(gmon2_add_hook(CALLBACKS(.function_entry = raise_once), &count) == 0);
    sigsetjmp(target, 1);
    call_times(leaf, 3);
    REQUIRE(count == 4 && gmon2_remove_hook(CALLBACKS(.function_entry = raise_once), &count) == 0);

    REQUIRE(gmon2_add_hook(CALLBACKS(.function_entry = exit_thread), NULL) == 0);
    pthread_join(start(call_until_stopped), NULL);
    REQUIRE(gmon2_remove_hook(CALLBACKS(.function_entry = exit_thread), NULL) == 0);
}

static void *remove_after_main(void *main_thread)
{
    pthread_join(*(pthread_t *)main_thread, NULL);
    exit(gmon2_remove_hook(CALLBACKS(.function_entry = exit_thread), NULL));
}

static void main_thread_exits(void)
{
    static pthread_t main_thread, remover;
    main_thread = pthread_self();
    REQUIRE(pthread_create(&remover, NULL, remove_after_main, &main_thread) == 0);
    REQUIRE(gmon2_add_hook(CALLBACKS(.function_entry = exit_thread), NULL) == 0);
    leaf();
    abort();
}

static void call_leaf(int number)
{
    (void)number;
    leaf();
}

/* This signal stack lies above the frames that go on after the jump. */
static void left_on_signal_stack(void)
{
    static _Atomic long count;
    char memory[128 << 10];
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL) == 0);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = call_leaf, .sa_flags = SA_ONSTACK}, NULL);
    signal(SIGUSR1, jump);
    REQUIRE(gmon2_add_hook(CALLBACKS(.function_entry = raise_once), &count) == 0);
    if (!sigsetjmp(target, 1))
        raise(SIGUSR2);
    call_times(leaf, 3);
    REQUIRE(count == 4);
    REQUIRE(gmon2_remove_hook(CALLBACKS(.function_entry = raise_once), &count) == 0);
    REQUIRE(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
}

static _Atomic long toggled_count;

static void *toggle_until_stopped(void *unused)
{
    while (!is_stopped) {
        REQUIRE(gmon2_add_hook(COUNTER, &toggled_count) == 0);
        REQUIRE(gmon2_remove_hook(COUNTER, &toggled_count) == 0);
    }
    return unused;
}

static void *dump_until_stopped(void *unused)
{
    for (; !is_stopped; usleep(1000))
        REQUIRE(gmon2_dump("dump.out") == 0);
    return unused;
}

/* Each child finds the hook either added or not, and never half of each. */
static void fork_during_changes(void)
{
    pthread_t threads[] = {start(toggle_until_stopped), start(dump_until_stopped)};
    for (int round = 0; round < 200; round++) {
        leaf();
        if (fork() == 0) {
            toggled_count = 0;
            int result = gmon2_add_hook(COUNTER, &toggled_count);
            call_times(leaf, 3);
            syscall(SYS_exit_group, (result && result != -EEXIST) || toggled_count != 3);
        }
        int status;
        REQUIRE(wait(&status) > 0 && status == 0);
    }
    is_stopped = 1;
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
}

int main(int argc, char **argv)
{
#define RUN_IF_NAMED(name)                                                                         \
    if (argc == 2 && strcmp(argv[1], #name) == 0)                                                  \
    return name(), 0
    RUN_IF_NAMED(running_threads);
    RUN_IF_NAMED(churn);
    RUN_IF_NAMED(registers);
    RUN_IF_NAMED(thread_events);
    RUN_IF_NAMED(results);
    RUN_IF_NAMED(switches_and_fork);
    RUN_IF_NAMED(left_callbacks);
    RUN_IF_NAMED(main_thread_exits);
    RUN_IF_NAMED(left_on_signal_stack);
    RUN_IF_NAMED(fork_during_changes);
    return 2;
}
