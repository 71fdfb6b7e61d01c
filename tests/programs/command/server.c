/* A pre-forking server that the test drives. It reads lines of "WHO WHAT [NUMBER]", where WHO is 0
 * for the master or a worker's number, and prints a line when that is done. */
#include "process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#pragma weak moncontrol
#pragma weak gmon2_reset
#pragma weak gmon2_region_begin
#pragma weak gmon2_region_end
#include <gmon2.h>

enum { MOST_WORKERS = 200, LINE = 80, NOBODY = 65534 };

static int to_worker[MOST_WORKERS + 1], workers, interruptions;
static char **own_arguments;

EMPTY_FUNCTION(handle_request)
EMPTY_FUNCTION(warm_up)

DISTINCT void compute(long milliseconds)
{
    spin_ms((double)milliseconds);
}

DISTINCT void compute_outside(long milliseconds)
{
    spin_ms((double)milliseconds);
}

DISTINCT void call_through_pointer(long count)
{
    void (*volatile handler)(void) = handle_request;
    for (long i = 0; i < count; i++)
        handler();
}

DISTINCT void nap(long milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0)
        interruptions++;
}

static void *serve_in_thread(void *count)
{
    prctl(PR_SET_NAME, "helper");
    call_times(handle_request, (long)count);
    return NULL;
}

DISTINCT void *idle_for_ever(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void start_pool(long threads)
{
    for (; threads; threads--)
        start_thread(idle_for_ever, NULL);
}

static void *compute_for_ever(void *unused)
{
    for (;;)
        compute(10);
    return unused;
}

static void use_library(const char *path, long count)
{
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    ((void (*)(long))dlsym(library, "plugin_call"))(count);
    dlclose(library);
}

/* It kills for a call that opening a window makes. */
static void set_filter(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_geteuid, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0);
}

static long await_any_signal(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    dprintf(STDOUT_FILENO, "0\n");
    int signal = 0;
    sigwait(&all, &signal);
    return signal;
}

/* They have no runtime, as if they had ended before they were found. */
static void run_short_programs(long milliseconds)
{
    for (long used = 0; used < milliseconds;) {
        REQUIRE(system("unset LD_PRELOAD; exec sh -c 'for i in $(seq 50000); do :; done'") == 0);
        struct rusage usage;
        getrusage(RUSAGE_CHILDREN, &usage);
        used = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
               (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000;
    }
}

static long sum_of_code(void)
{
    extern const volatile unsigned char _start[], etext[];
    long sum = 0;
    for (const volatile unsigned char *byte = _start; byte != etext; byte++)
        sum = sum % 1000003 * 257 + *byte;
    return sum;
}

/* The worker returns too, and serves from its own pipe. */
static void add_worker(void)
{
    int ends[2];
    REQUIRE(workers < MOST_WORKERS && pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        for (; workers; workers--)
            close(to_worker[workers]);
        close(ends[1]);
        dup2(ends[0], STDIN_FILENO);
        dprintf(STDOUT_FILENO, "%d\n", getpid());
        return;
    }
    close(ends[0]);
    to_worker[++workers] = ends[1];
}

#define IS(word) (strcmp(what, word) == 0)

static long act(const char *what, long number)
{
    if (IS("request"))
        call_times(handle_request, number);
    else if (IS("indirect"))
        call_through_pointer(number);
    else if (IS("warm"))
        call_times(warm_up, number);
    else if (IS("compute"))
        compute(number);
    else if (IS("outside"))
        compute_outside(number);
    else if (IS("nap"))
        nap(number);
    else if (IS("thread"))
        join_thread(start_thread(serve_in_thread, (void *)number));
    else if (IS("pool"))
        start_pool(number);
    else if (IS("busy"))
        start_thread(compute_for_ever, NULL);
    else if (IS("first") || IS("second"))
        use_library(IS("first") ? "./first.so" : "./second.so", number);
    else if (IS("switch"))
        moncontrol((int)number);
    else if (IS("reset"))
        gmon2_reset();
    else if (IS("begin"))
        gmon2_region_begin("request");
    else if (IS("end"))
        gmon2_region_end();
    else if (IS("confine"))
        REQUIRE(chroot("jail") == 0 && chdir("/") == 0 && setuid(NOBODY) == 0);
    else if (IS("filter"))
        set_filter();
    else if (IS("exec"))
        execl(number ? own_arguments[0] : "./missing", own_arguments[0], NULL);
    else if (IS("spawn"))
        run_short_programs(number);
    else if (IS("sigwait"))
        return await_any_signal();
    else if (IS("interruptions"))
        return interruptions;
    else if (IS("code"))
        return sum_of_code();
    else
        REQUIRE(IS("nothing"));
    return 0;
}

static int read_line(int input, char line[LINE])
{
    for (int length = 0; length < LINE - 1; length++) {
        while (poll(&(struct pollfd){input, POLLIN, 0}, 1, -1) < 0)
            interruptions++;
        if (read(input, &line[length], 1) != 1)
            return 0;
        if (line[length] == '\n')
            return line[length] = '\0', 1;
    }
    return 0;
}

static void serve(int input)
{
    for (char line[LINE], what[LINE]; read_line(input, line);) {
        long who = 0, number = 0;
        REQUIRE(sscanf(line, "%ld %s %ld", &who, what, &number) >= 2);
        if (who)
            dprintf(to_worker[who], "0 %s %ld\n", what, number);
        else if (IS("fork"))
            add_worker();
        else
            dprintf(STDOUT_FILENO, "%ld\n", act(what, number));
    }
    for (; workers; workers--)
        close(to_worker[workers]);
    while (wait(NULL) > 0 || errno == EINTR)
        continue;
    exit(0);
}

int main(int count, char **arguments)
{
    (void)count;
    own_arguments = arguments;
    dprintf(STDOUT_FILENO, "%d\n", getpid());
    serve(STDIN_FILENO);
}
