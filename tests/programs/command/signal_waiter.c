/* Ways of waiting for signals that a window must not disturb. Each prints its ID, and goes on until
 * its input ends. */
#include "process.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>

enum { KNOCK_MARK = 0x676d6f32 };

static sigset_t all;
static int to_sleeper[2], from_sleeper[2];

static void say_ready(void)
{
    dprintf(STDOUT_FILENO, "%d\n", getpid());
}

/* Prints each signal that it gets. */
static void wait_briefly_and_often(void)
{
    say_ready();
    while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) <= 0) {
        int signal = sigtimedwait(&all, NULL, &(struct timespec){0, 1000});
        if (signal > 0)
            dprintf(STDOUT_FILENO, "%d\n", signal);
    }
}

static void poll_signalfd(int flags)
{
    struct pollfd ready[] = {{STDIN_FILENO, POLLIN, 0}, {signalfd(-1, &all, flags), POLLIN, 0}};
    say_ready();
    alarm(30);
    for (struct signalfd_siginfo info; !ready[0].revents;) {
        if (poll(ready, 2, -1) > 0 && ready[1].revents && read(ready[1].fd, &info, sizeof info) > 0)
            dprintf(STDOUT_FILENO, "%u\n", info.ssi_signo);
    }
}

/* A knock, and then a signal of the program's, are pending as each wait begins. */
static void wait_behind_knocks(void)
{
    REQUIRE(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof(uint64_t)) == 0);
    for (int way = 0; way < 3; way++) {
        siginfo_t info = {.si_signo = SIGURG, .si_errno = KNOCK_MARK, .si_code = SI_QUEUE};
        REQUIRE(syscall(SYS_rt_tgsigqueueinfo, getpid(), getpid(), SIGURG, &info) == 0);
        raise(SIGWINCH);
        int signal = 0;
        if (way == 0)
            REQUIRE(sigwait(&all, &signal) == 0);
        else if (way == 1)
            signal = sigwaitinfo(&all, NULL);
        while (signal <= 0)
            signal = sigtimedwait(&all, &info, &(struct timespec){1, 0});
        REQUIRE(signal == SIGWINCH);
    }
}

static void *compute_when_told(void *unused)
{
    for (char byte; read(to_sleeper[0], &byte, 1) == 1;) {
        spin_ms(50);
        REQUIRE(write(from_sleeper[1], &byte, 1) == 1);
    }
    return unused;
}

static void forbid_timers(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_timer_create, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_timer_delete, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC,
                    &(struct sock_fprog){5, rules}) == 0);
}

static void wake_sleeper(void)
{
    char byte = 0;
    REQUIRE(write(to_sleeper[1], &byte, 1) == 1 && read(from_sleeper[0], &byte, 1) == 1);
}

/* A second thread computes for each line of input, and once more behind a filter. */
static void filter_at_the_end(void)
{
    REQUIRE(pipe(to_sleeper) == 0 && pipe(from_sleeper) == 0);
    start_thread(compute_when_told, NULL);
    wake_sleeper();
    say_ready();
    for (char byte; read(STDIN_FILENO, &byte, 1) == 1; say_ready())
        wake_sleeper();
    forbid_timers();
    wake_sleeper();
    syscall(SYS_exit_group, 0);
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    if (strcmp(arguments[1], "often") == 0)
        wait_briefly_and_often();
    else if (strcmp(arguments[1], "behind") == 0)
        wait_behind_knocks();
    else if (strcmp(arguments[1], "filter") == 0)
        filter_at_the_end();
    else
        poll_signalfd(strcmp(arguments[1], "blocking") == 0 ? 0 : SFD_NONBLOCK);
}
