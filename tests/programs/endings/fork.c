/* Fork trees. The first process calls in_parent 100 times, and each worker calls in_child. */
#include "process.h"

#include <fcntl.h>
#include <gmon2.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <sys/stat.h>

EMPTY_FUNCTION(in_parent)
EMPTY_FUNCTION(in_child)
EMPTY_FUNCTION(in_thread)

static void await_children(void)
{
    while (wait(NULL) > 0)
        ;
}

static void await_end_of_pipe(int ends[2])
{
    char byte;
    close(ends[1]);
    REQUIRE(read(ends[0], &byte, 1) == 0);
}

static void serve(void)
{
    call_times(in_child, 1000);
    exit(0);
}

SCENARIO(three_workers)
{
    call_times(in_parent, 100);
    printf("%d\n", getpid());
    for (int i = 0; i < 3; i++) {
        fflush(stdout);
        pid_t child = fork();
        if (child == 0)
            serve();
        printf("%d\n", child);
        REQUIRE(status_of(child) == 0);
    }
}

SCENARIO(two_workers_in_turn)
{
    for (int i = 0; i < 2; i++) {
        pid_t child = fork();
        if (child == 0)
            serve();
        REQUIRE(status_of(child) == 0);
        meet_test();
    }
}

/* All 25 processes end at the same moment, in four different ways. */
SCENARIO(racing_writers)
{
    int gate[2];
    REQUIRE(pipe(gate) == 0);
    call_times(in_parent, 100);
    for (int i = 0; i < 24; i++) {
        if (fork() != 0)
            continue;
        call_times(in_child, 1000);
        await_end_of_pipe(gate);
        if (i % 4 == 0)
            _exit(0);
        if (i % 4 == 1)
            raise(SIGTERM);
        if (i % 4 == 2)
            execlp("true", "true", NULL);
        exit(0);
    }
}

SCENARIO(generations_outlive_their_parents)
{
    call_times(in_parent, 100);
    for (int generation = 0; generation < 3; generation++) {
        int parent_alive[2];
        REQUIRE(pipe(parent_alive) == 0);
        if (fork() != 0)
            return;
        await_end_of_pipe(parent_alive);
        call_times(in_child, 1000);
    }
}

SCENARIO(everyone_dumps)
{
    call_times(in_parent, 50);
    REQUIRE(gmon2_dump(NULL) == 0);
    for (int i = 0; i < 3; i++) {
        if (fork() != 0)
            continue;
        for (int round = 0; round < 4; round++) {
            call_times(in_child, 250);
            REQUIRE(gmon2_dump(NULL) == 0);
        }
        exit(0);
    }
    call_times(in_parent, 50);
    REQUIRE(gmon2_dump(NULL) == 0);
    await_children();
}

SCENARIO(workers_close_every_descriptor)
{
    call_times(in_parent, 100);
    for (int i = 0; i < 3; i++) {
        if (fork() == 0) {
            closefrom(0);
            serve();
        }
    }
    await_children();
}

SCENARIO(forks_without_handlers)
{
    call_times(in_parent, 100);
    for (int i = 0; i < 3; i++)
        if (_Fork() == 0)
            serve();
    await_children();
}

/* The daemon stays until the test has read what its parent wrote. */
SCENARIO(becomes_daemon)
{
    call_times(in_parent, 100);
    REQUIRE(daemon(1, 1) == 0 && getsid(0) == getpid());
    meet_test();
    serve();
}

SCENARIO(becomes_silent_daemon)
{
    int witness = dup(STDOUT_FILENO);
    call_times(in_parent, 100);
    REQUIRE(daemon(1, 0) == 0);
    struct stat null;
    REQUIRE(stat("/dev/null", &null) == 0);
    for (int descriptor = 0; descriptor < 3; descriptor++) {
        struct stat file;
        REQUIRE(fstat(descriptor, &file) == 0 && file.st_rdev == null.st_rdev);
    }
    dprintf(witness, "detached\n");
    serve();
}

SCENARIO(child_changes_directory)
{
    call_times(in_parent, 100);
    if (fork() == 0) {
        REQUIRE(mkdir("worker", 0700) == 0 && chdir("worker") == 0);
        serve();
    }
    await_children();
}

SCENARIO(two_children_share_a_directory)
{
    call_times(in_parent, 100);
    REQUIRE(mkdir("worker", 0700) == 0);
    for (int i = 0; i < 2; i++) {
        if (fork() == 0) {
            REQUIRE(chdir("worker") == 0);
            serve();
        }
    }
    await_children();
}

DISTINCT void *spin_in_child_thread(void *unused)
{
    spin_ms(80);
    return unused;
}

DISTINCT void spin_in_child(void)
{
    spin_ms(160);
}

SCENARIO(both_spin)
{
    spin_ms(80);
    if (fork() == 0) {
        spin_in_child();
        join_thread(start_thread(spin_in_child_thread, NULL));
        exit(0);
    }
    await_children();
}

SPINNING_FUNCTION(spin_briefly, 4)

SCENARIO(many_brief_children)
{
    for (int i = 0; i < 150; i++) {
        pid_t child = fork();
        if (child == 0) {
            spin_briefly();
            _exit(0);
        }
        REQUIRE(status_of(child) == 0);
    }
}

SCENARIO(idle_children)
{
    call_times(in_parent, 100);
    for (int i = 0; i < 2; i++) {
        pid_t child = fork();
        if (child == 0 && i == 0)
            _exit(0);
        if (child == 0)
            execlp("true", "true", NULL);
        REQUIRE(status_of(child) == 0);
    }
}

static atomic_int stopping;
static atomic_long thread_calls;

static void *call_once_and_end(void *unused)
{
    in_thread();
    thread_calls++;
    return unused;
}

static void *churn_threads(void *unused)
{
    while (!stopping)
        join_thread(start_thread(call_once_and_end, NULL));
    return unused;
}

static void *dump_without_pause(void *unused)
{
    while (!stopping)
        REQUIRE(gmon2_dump(NULL) == 0);
    return unused;
}

static void fork_a_worker(int unused)
{
    (void)unused;
    int saved_errno = errno;
    pid_t child = fork();
    if (child == 0) {
        call_times(in_child, 100);
        _exit(0);
    }
    REQUIRE(status_of(child) == 0);
    errno = saved_errno;
}

SCENARIO(forks_among_busy_threads)
{
    pthread_t churner = start_thread(churn_threads, NULL);
    pthread_t dumper = start_thread(dump_without_pause, NULL);
    for (int i = 0; i < 30; i++)
        fork_a_worker(0);
    stopping = 1;
    join_thread(churner);
    join_thread(dumper);
    printf("%ld\n", (long)thread_calls);
}

/* Prints how many children had a descriptor. A fork that waited 100 ms for a write is excused. */
SCENARIO(children_look_for_descriptors)
{
    int inheritors = 0;
    pthread_t dumper = start_thread(dump_without_pause, NULL);
    for (int i = 0; i < 20; i++) {
        while (fcntl(3, F_GETFD) == -1)
            usleep(50);
        double began = clock_ms(CLOCK_MONOTONIC);
        pid_t child = fork();
        if (child == 0)
            _exit(fcntl(3, F_GETFD) != -1 || fcntl(4, F_GETFD) != -1);
        int is_excused = clock_ms(CLOCK_MONOTONIC) - began >= 100;
        inheritors += status_of(child) != 0 && !is_excused;
    }
    stopping = 1;
    join_thread(dumper);
    printf("%d\n", inheritors);
}

static atomic_int handler_forks;

static void fork_in_handler(int number)
{
    fork_a_worker(number);
    if (++handler_forks < 30)
        ualarm(300, 0);
}

/* The alarms land in hooks and in dumps. */
SCENARIO(forks_in_handler)
{
    long calls = 0;
    signal(SIGALRM, fork_in_handler);
    ualarm(300, 0);
    for (; handler_forks < 30; calls += 50000) {
        call_times(in_thread, 50000);
        REQUIRE(gmon2_dump(NULL) == 0);
    }
    printf("%ld\n", calls);
}

static int run_helper(const char *how)
{
    char *words[] = {"sh", "-c", "exit 3", NULL};
    pid_t child;
    if (strcmp(how, "system") == 0)
        return system(words[2]);
    if (strcmp(how, "popen") == 0)
        return pclose(popen(words[2], "r"));
    if (strcmp(how, "posix_spawn") == 0) {
        REQUIRE(posix_spawn(&child, "/missing", NULL, NULL, words, environ) == ENOENT);
        REQUIRE(posix_spawnp(&child, "sh", NULL, NULL, words, environ) == 0);
        return status_of(child);
    }
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
    const char *program = strcmp(how, "vfork_failed_exec") == 0 ? "/missing" : "/bin/sh";
    int resets = strcmp(how, "vfork_resets_actions") == 0;
    child = vfork();
    if (child == 0) {
        for (int number = 1; resets && number < NSIG; number++)
            signal(number, SIG_DFL);
        execv(program, words);
        _exit(3);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
    return status_of(child);
}

static void call_in_parent(int unused)
{
    (void)unused;
    call_times(in_parent, 50);
}

/* Ends by SIGINT, whose action system() changes and puts back. */
SCENARIO(starts_helper)
{
    struct sigaction action;
    signal(SIGHUP, call_in_parent);
    call_times(in_parent, 50);
    REQUIRE(run_helper(scenario_arguments[0]) == W_EXITCODE(3, 0));
    REQUIRE(access("gmon.out", F_OK) == -1);
    REQUIRE(sigaction(SIGHUP, NULL, &action) == 0 && action.sa_handler == call_in_parent);
    raise(SIGHUP);
    spin_ms(60);
    raise(SIGINT);
}

SCENARIO_MAIN
