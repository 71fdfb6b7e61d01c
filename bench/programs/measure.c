/* Usage: measure LABEL [NAME=VALUE...] -- COMMAND...
 * Prints what the command used. A process inherits the peak memory of the one that started it, so
 * that one has to be small. */
#include "bench.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double in_seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

int main(int argc, char **argv)
{
    int index = 2;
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
