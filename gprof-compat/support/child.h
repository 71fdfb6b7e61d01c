/* Runs another program in the foreground, as a shell would. */
#ifndef SUPPORT_CHILD_H
#define SUPPORT_CHILD_H

#include <glib.h>
#include <signal.h>
#include <stdbool.h>

/* As env(1) and timeout(1) have them. */
enum { STATUS_OWN_FAILURE = 125, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

/* A shell gives a death by a signal as this plus the signal's number. */
enum { SHELL_SIGNAL_BASE = 128 };

/* Returns the wait status. Exits with 126 or 127, giving the advice, if it cannot be run. Ctrl-C
 * reaches the program alone, and requests to terminate are passed on to it. With wait_for_all, it
 * also waits for the processes that the program leaves behind. */
int run_child(char **arguments, char **environment, bool wait_for_all, const char *advice);

/* What the program is to inherit, and what this process gets back afterwards. */
struct signal_state {
    sigset_t mask;
    struct sigaction on_child;
};

struct child {
    pid_t id;
    bool waits_for_all, has_ended;
    int status; /* once it has */
    sigset_t awaited;
    struct signal_state before;
};

/* The two halves of run_child. Between them the signals that it awaits are blocked, so that is
 * where to start a thread: any other could take them. */
struct child child_start(char **arguments, char **environment, bool wait_for_all,
                         const char *advice);
int child_finish(struct child *child);

/* May be called between them. It returns at a signal or after the timeout, unless that is NULL. The
 * end is that of all that child_finish would wait for. */
enum child_event { CHILD_RUNS_ON, CHILD_WAS_INTERRUPTED, CHILD_HAS_ENDED };
enum child_event child_await(struct child *child, const struct timespec *timeout);

/* Ends this process the way that the wait status says the child ended. */
G_GNUC_NORETURN void exit_like_child(int status);

#endif
