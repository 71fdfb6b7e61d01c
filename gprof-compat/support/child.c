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

/* Returns whether there is nothing more to wait for. */
static bool reap(struct child *child)
{
    int status = 0;
    pid_t ended = 0;
    while ((!child->has_ended || child->waits_for_all) &&
           (ended = waitpid(-1, &status, WNOHANG)) > 0) {
        if (ended == child->id && !child->has_ended) {
            child->status = status;
            child->has_ended = true;
        }
    }
    return child->has_ended && (!child->waits_for_all || ended < 0);
}

enum child_event child_await(struct child *child, const struct timespec *timeout)
{
    siginfo_t signal;
    bool had_ended = child->has_ended;
    if (reap(child))
        return CHILD_HAS_ENDED;
    if (child->has_ended != had_ended)
        return CHILD_RUNS_ON;
    if (sigtimedwait(&child->awaited, &signal, timeout) < 0 || signal.si_signo == SIGCHLD)
        return reap(child) ? CHILD_HAS_ENDED : CHILD_RUNS_ON;
    /* What the terminal sends reaches the whole group, and must not arrive twice. */
    if (child->has_ended)
        child->waits_for_all = false;
    else if (signal.si_code != SI_KERNEL && signal.si_pid != child->id)
        kill(child->id, signal.si_signo);
    return signal.si_signo == SIGINT ? CHILD_WAS_INTERRUPTED : CHILD_RUNS_ON;
}

static void wait_for_orphans(struct child *child)
{
    const struct timespec patience = {.tv_sec = 1}, *timeout = &patience;
    for (gint64 began = g_get_monotonic_time(); child_await(child, timeout) != CHILD_HAS_ENDED;) {
        if (timeout && child->waits_for_all && g_get_monotonic_time() - began >= G_USEC_PER_SEC) {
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
    while (!child->has_ended)
        child_await(child, NULL);
    wait_for_orphans(child);
    /* The signal that ended the program may still be pending here. */
    while (sigtimedwait(&child->awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    restore(&child->before);
    return child->status;
}

int run_child(char **arguments, char **environment, bool wait_for_all, const char *advice)
{
    struct child child = child_start(arguments, environment, wait_for_all, advice);
    return child_finish(&child);
}

void exit_like_child(int status)
{
    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    scratch_remove();
    /* A core file of this process would replace the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    exit(SHELL_SIGNAL_BASE + WTERMSIG(status));
}
