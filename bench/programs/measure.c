/* Usage: measure LABEL TURNS [NAME=VALUE...] -- COMMAND...
 * Prints what the command used. A process inherits the peak memory of the one that started it, so
 * that one has to be small.
 * TURNS is empty, or a folder: the commands that name it run one at a time, 10 ms each in turn. */
#include "bench.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TURN_MICROSECONDS = 10000 };

static int open_lock(const char *folder, const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int lock = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0)
        err(1, "%s", path);
    return lock;
}

static void run_in_turns(pid_t child, const char *folder)
{
    /* Without the queue, whoever gave up the turn would be the first to take it again. */
    int queue = open_lock(folder, "queue"), turn = open_lock(folder, "turn");
    siginfo_t ended = {0};
    while (!ended.si_pid) {
        kill(child, SIGSTOP);
        flock(turn, LOCK_UN);
        flock(queue, LOCK_EX);
        flock(turn, LOCK_EX);
        flock(queue, LOCK_UN);
        kill(child, SIGCONT);
        usleep(TURN_MICROSECONDS);
        if (waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0)
            err(1, "waitid");
    }
}

int main(int argc, char **argv)
{
    int index = 3;
    while (index < argc && strcmp(argv[index], "--") != 0)
        putenv(argv[index++]);
    if (++index >= argc)
        errx(2, "no command");

    double start = seconds_on(CLOCK_MONOTONIC);
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[index], &argv[index]);
        err(127, "%s", argv[index]);
    }
    if (child > 0 && *argv[2])
        run_in_turns(child, argv[2]);
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        err(1, "%s", argv[index]);
    double elapsed = seconds_on(CLOCK_MONOTONIC) - start;

    const char *label = argv[1];
    fprintf(stderr, "%scpu seconds: %.6f\n%selapsed seconds: %.6f\n%speak KiB: %ld\n", label,
            in_seconds(usage.ru_utime) + in_seconds(usage.ru_stime), label, elapsed, label,
            usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
