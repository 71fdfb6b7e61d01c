/* Exits with 0 if this user may sample its own threads with a perf event: CPU time, or with an
 * argument the hardware counter of that number. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int count, char **words)
{
    struct perf_event_attr event = {
        .type = count > 1 ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
        .config = count > 1 ? strtoul(words[1], NULL, 10) : PERF_COUNT_SW_TASK_CLOCK,
        .size = sizeof event,
        .sample_period = 1000000,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    return prctl(PR_GET_SECCOMP) != 0 || syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) < 0;
}
