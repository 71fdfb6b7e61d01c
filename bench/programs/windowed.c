/* Usage: windowed GMON2 CALLS. Has the command record a window of this process, which makes calls
 * before, within and after it, among 10,000 other functions of 256 bytes. */
#include "bench.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

TEN_THOUSAND_FUNCTIONS;

MEASURED static void leaf(void)
{
    __asm__ volatile("");
}

/* In seconds of CPU time. */
MEASURED static double time_calls(long calls)
{
    double start = seconds_on(CLOCK_THREAD_CPUTIME_ID);
    for (long i = 0; i < calls; i++)
        leaf();
    return seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
}

/* Returns the most CPU time that passed between two rounds of a few calls. */
static double work_through_window(char *command)
{
    char id[16];
    snprintf(id, sizeof id, "%d", getpid());
    char *words[] = {command, "record", "--quiet", "--pid", id, "--duration", "0.5", NULL};
    pid_t child = 0;
    if (posix_spawn(&child, command, NULL, NULL, words, (char *[]){NULL}) != 0)
        errx(1, "cannot run %s", command);
    int status = 0;
    double longest = 0;
    for (double last = seconds_on(CLOCK_THREAD_CPUTIME_ID); !waitpid(child, &status, WNOHANG);) {
        time_calls(1000);
        double now = seconds_on(CLOCK_THREAD_CPUTIME_ID);
        longest = now - last > longest ? now - last : longest;
        last = now;
    }
    if (status != 0)
        errx(1, "no window was recorded");
    return longest;
}

int main(int argc, char **argv)
{
    long calls = number_argument(argc, argv, 2);
    print_figure("ns before", time_calls(calls) * 1e9 / (double)calls);
    print_figure("ms held up", work_through_window(argv[1]) * 1e3);
    print_figure("ns after", time_calls(calls) * 1e9 / (double)calls);
}
