#include "support/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/messages.h"
#include "support/scratch.h"

static void restore(const struct signal_state *state)
{
    sigaction(SIGCHLD, &state->on_child, NULL);
    sigprocmask(SIG_SETMASK, &state->mask, NULL);
}

/* posix_spawn would not run a script that has no "#!" line, nor pass on an ignored SIGCHLD. */
static pid_t start(char **arguments, char **environment, const struct signal_state *state,
                   const char *advice)
{
    int report[2], failure = 0;
    pid_t child = pipe2(report, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        fatal("cannot start a process: %s", g_strerror(errno));
    if (child == 0) {
        restore(state);
        execvpe(arguments[0], arguments, environment);
        failure = errno;
        _exit(write(report[1], &failure, sizeof failure) < 0);
    }
    close(report[1]);
    if (read(report[0], &failure, sizeof failure) > 0) {
        note("cannot run %s: %s%s", arguments[0], g_strerror(failure), advice);
        exit(failure == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
    }
    close(report[0]);
    return child;
}

static int wait_for_child(pid_t child, const sigset_t *awaited)
{
    for (;;) {
        int status = 0;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == child)
                return status;
        }
        /* What the terminal sends reaches the whole group, and must not arrive twice. */
        siginfo_t signal;
        if (sigwaitinfo(awaited, &signal) > 0 && signal.si_signo != SIGCHLD &&
            signal.si_code != SI_KERNEL && signal.si_pid != child)
            kill(child, signal.si_signo);
    }
}

static void wait_for_orphans(const sigset_t *awaited)
{
    const struct timespec patience = {.tv_sec = 1}, *timeout = &patience;
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        int signal = ended ? SIGCHLD : sigtimedwait(awaited, NULL, timeout);
        if (signal > 0 && signal != SIGCHLD)
            return;
        if (signal < 0 && errno == EAGAIN) {
            note("waiting for the program's background processes; Ctrl-C goes on without them");
            timeout = NULL;
        }
    }
}

struct child child_start(char **arguments, char **environment, bool wait_for_all,
                         const char *advice)
{
    static const int AWAITED[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    struct child child = {.waits_for_all = wait_for_all};
    sigemptyset(&child.awaited);
    for (size_t i = 0; i < G_N_ELEMENTS(AWAITED); i++)
        sigaddset(&child.awaited, AWAITED[i]);
    sigprocmask(SIG_BLOCK, &child.awaited, &child.before.mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &child.before.on_child);
    if (wait_for_all)
        prctl(PR_SET_CHILD_SUBREAPER, 1);
    progress_clear();

    child.id = start(arguments, environment, &child.before, advice);
    /* If nobody reads stderr any more, the child's results and status still count. */
    signal(SIGPIPE, SIG_IGN);
    return child;
}

int child_finish(struct child *child)
{
    int status = wait_for_child(child->id, &child->awaited);
    if (child->waits_for_all)
        wait_for_orphans(&child->awaited);
    /* The signal that ended the program may still be pending here. */
    while (sigtimedwait(&child->awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    restore(&child->before);
    return status;
}

int run_child(char **arguments, char **environment, bool wait_for_all, const char *advice)
{
    struct child child = child_start(arguments, environment, wait_for_all, advice);
    return child_finish(&child);
}

void exit_like_child(int status)
{
    enum { SHELL_SIGNAL_BASE = 128 };
    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    scratch_remove();
    /* A core file of this process would replace the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    exit(SHELL_SIGNAL_BASE + WTERMSIG(status));
}
