/* Usage: stress SEED
 * Four threads take random steps: thread churn, fork, exec, signals, dlopen, moncontrol and dumps.
 * Meanwhile the main thread stops them by signal, as a garbage collector does. Some processes end
 * by a crash. The program keeps its own tally of the calls that the profile must show, and prints
 * it. */
#include "plugin.h"

#include <errno.h>
#include <gmon2.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORKERS = 4, STEPS = 25 };

EMPTY_FUNCTION(in_worker)
EMPTY_FUNCTION(in_short_thread)
EMPTY_FUNCTION(in_handler)
EMPTY_FUNCTION(in_child)
EMPTY_FUNCTION(while_off)

static atomic_long worker_calls, short_thread_calls, handler_calls, child_calls, plugin_calls[2];

/* Readers make tallied calls; the writer switches recording off. */
static pthread_rwlock_t recording = PTHREAD_RWLOCK_INITIALIZER;
/* libc's own exit() is not safe in a child that was forked in the middle of a dlopen. */
static pthread_rwlock_t loader = PTHREAD_RWLOCK_INITIALIZER;

static atomic_int process_is_ending;
static pthread_t workers[WORKERS];
static pthread_barrier_t all_workers;
static _Thread_local unsigned random_state;

static int below(int limit)
{
    return rand_r(&random_state) % limit;
}

static void tally(void (*function)(void), atomic_long *total, long times)
{
    call_times(function, times);
    *total += times;
}

static void make_calls(void)
{
    for (int i = 0; i < 200; i++) {
        void *volatile block = malloc(2000 + below(8000));
        free(block);
    }
    tally(in_worker, &worker_calls, below(200000));
}

static void *short_thread(void *times)
{
    tally(in_short_thread, &short_thread_calls, (long)times);
    if ((long)times % 2)
        pthread_exit(NULL);
    return NULL;
}

static void churn_threads(void)
{
    pthread_t threads[4];
    int count = 1 + below(4);
    for (int i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], NULL, short_thread, (void *)(long)below(5000)) == 0);
    for (int i = 0; i < count; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
}

static void fail_to_exec(void)
{
    REQUIRE(execl("/missing", "missing", NULL) == -1 && errno == ENOENT);
}

static void dump(void)
{
    int result = gmon2_dump(below(2) ? NULL : "snapshot");
    REQUIRE(result == 0 || (result == -ENODATA && process_is_ending));
}

enum ending { BY_EXIT, BY_POSIX_EXIT, BY_SIGNAL, BY_EXEC, BY_FAULT, BY_ABORT, ENDINGS };

static const int killing_signals[ENDINGS] = {
    [BY_SIGNAL] = SIGTERM, [BY_FAULT] = SIGSEGV, [BY_ABORT] = SIGABRT};

static int *volatile nowhere;

static void end_process(enum ending ending)
{
    if (ending == BY_EXIT)
        exit(0);
    if (ending == BY_POSIX_EXIT)
        _exit(0);
    if (ending == BY_FAULT)
        *nowhere = 1;
    if (ending == BY_ABORT)
        abort();
    if (ending == BY_SIGNAL)
        raise(SIGTERM);
    else
        execl("/bin/true", "true", NULL);
    _exit(98);
}

static void fork_child(void)
{
    enum ending ending = below(ENDINGS);
    long times = 1 + below(5000);
    if (ending == BY_EXIT)
        pthread_rwlock_wrlock(&loader);
    pid_t child = fork();
    if (child == 0) {
        call_times(in_child, times);
        if (below(3) == 0)
            (below(2) ? dump : fail_to_exec)();
        call_times(in_child, times);
        end_process(ending);
    }
    if (ending == BY_EXIT)
        pthread_rwlock_unlock(&loader);
    int status;
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    REQUIRE(status == killing_signals[ending]);
    child_calls += 2 * times;
}

struct request {
    sem_t done;
    int dumps;
};

static void serve_request(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)context;
    struct request *request = info->si_value.sival_ptr;
    tally(in_handler, &handler_calls, 100);
    if (request->dumps)
        REQUIRE(gmon2_dump(NULL) == 0);
    sem_post(&request->done);
}

static void signal_a_worker(void)
{
    struct request request = {.dumps = below(4) == 0};
    sem_init(&request.done, 0, 0);
    union sigval value = {.sival_ptr = &request};
    REQUIRE(pthread_sigqueue(workers[below(WORKERS)], SIGRTMIN, value) == 0);
    REQUIRE(TEMP_FAILURE_RETRY(sem_wait(&request.done)) == 0);
}

static void use_plugin(void)
{
    int which = below(2);
    long times = below(5000);
    pthread_rwlock_rdlock(&loader);
    struct plugin plugin = load_plugin(which ? "./second.so" : "./first.so");
    plugin.call(times);
    unload_plugin(plugin);
    pthread_rwlock_unlock(&loader);
    plugin_calls[which] += times;
}

static void switch_off_for_a_while(void)
{
    moncontrol(0);
    call_times(while_off, below(5000));
    if (below(4) == 0)
        dump();
    moncontrol(1);
}

static sem_t answers;
static atomic_int world_is_stopped, busy_workers = WORKERS;

UNPROFILED static void stop_for_collector(int number)
{
    (void)number;
    int saved_errno = errno;
    sem_post(&answers);
    while (world_is_stopped)
        usleep(100);
    sem_post(&answers);
    errno = saved_errno;
}

/* One after the other, so that a stopped thread may hold any lock that the next one waits for. */
static void stop_the_world(void)
{
    world_is_stopped = 1;
    for (int i = 0; i < WORKERS; i++) {
        REQUIRE(pthread_kill(workers[i], SIGUSR2) == 0);
        REQUIRE(TEMP_FAILURE_RETRY(sem_wait(&answers)) == 0);
    }
    world_is_stopped = 0;
    for (int i = 0; i < WORKERS; i++)
        REQUIRE(TEMP_FAILURE_RETRY(sem_wait(&answers)) == 0);
}

static void *work(void *seed)
{
    static void (*const steps[])(void) = {make_calls,
                                          make_calls,
                                          churn_threads,
                                          churn_threads,
                                          fork_child,
                                          signal_a_worker,
                                          use_plugin,
                                          use_plugin,
                                          fail_to_exec,
                                          signal_a_worker,
                                          fork_child,
                                          dump,
                                          switch_off_for_a_while};
    random_state = (unsigned)(long)seed;
    pthread_barrier_wait(&all_workers);
    for (int i = 0; i < STEPS; i++) {
        void (*step)(void) = steps[below(sizeof steps / sizeof *steps)];
        if (step == switch_off_for_a_while)
            pthread_rwlock_wrlock(&recording);
        else
            pthread_rwlock_rdlock(&recording);
        step();
        pthread_rwlock_unlock(&recording);
    }
    busy_workers--;
    pthread_barrier_wait(&all_workers);
    /* Some are still dumping when the process ends. */
    while (below(2))
        dump();
    return NULL;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    random_state = (unsigned)strtoul(argv[1], NULL, 10);
    struct sigaction action = {.sa_sigaction = serve_request, .sa_flags = SA_SIGINFO | SA_RESTART};
    REQUIRE(sigaction(SIGRTMIN, &action, NULL) == 0);

    action = (struct sigaction){.sa_handler = stop_for_collector, .sa_flags = SA_RESTART};
    REQUIRE(sigaction(SIGUSR2, &action, NULL) == 0 && sem_init(&answers, 0, 0) == 0);

    pthread_barrier_init(&all_workers, NULL, WORKERS + 1);
    for (int i = 0; i < WORKERS; i++)
        REQUIRE(pthread_create(&workers[i], NULL, work, (void *)(long)below(RAND_MAX)) == 0);
    pthread_barrier_wait(&all_workers);
    for (; busy_workers; usleep(below(5000)))
        stop_the_world();
    pthread_barrier_wait(&all_workers);

    enum ending ending = below(ENDINGS);
    printf("{\"status\": %d, \"first\": %ld, \"second\": %ld, \"prog\": {\"in_worker\": %ld, "
           "\"in_short_thread\": %ld, \"in_handler\": %ld, \"in_child\": %ld, \"while_off\": 0}}\n",
           -killing_signals[ending], (long)plugin_calls[0], (long)plugin_calls[1],
           (long)worker_calls, (long)short_thread_calls, (long)handler_calls, (long)child_calls);
    fflush(stdout);
    process_is_ending = 1;
    end_process(ending);
}
