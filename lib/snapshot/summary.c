#include "summary.h"

#include "os/kernel.h"
#include "record/limit.h"

static struct summary at_reset;

static uint64_t sum_over_threads(enum cpu_use use)
{
    uint64_t sum = 0;
    for (const struct recorder *recorder = all_recorders; recorder; recorder = recorder->next)
        sum += READ_SHARED(recorder->nanoseconds[use]);
    return sum;
}

void summary_reset(void)
{
    limits_forget();
    record_totals.lost_calls = 0;
    record_totals.lost_blocks = 0;
    summary_measure_since_start(&at_reset);
}

void summary_measure_since_start(struct summary *summary)
{
    summary->lost_calls = record_totals.lost_calls;
    summary->lost_blocks = record_totals.lost_blocks;
    summary->threads = record_totals.threads;
    summary->threads_on_perf = record_totals.threads_on_perf;
    summary->threads_on_timer = record_totals.threads_on_timer;
    summary->total_nanoseconds = kernel_clock(CLOCK_PROCESS_CPUTIME_ID);
    for (int use = 0; use < CPU_USE_COUNT; use++)
        summary->nanoseconds[use] = sum_over_threads(use);
}

void summary_subtract(struct summary *summary, const struct summary *earlier)
{
    uint64_t now = summary->total_nanoseconds, then = earlier->total_nanoseconds;
    summary->total_nanoseconds = now > then ? now - then : 0;
    for (int use = 0; use < CPU_USE_COUNT; use++)
        summary->nanoseconds[use] -= earlier->nanoseconds[use];
    /* A reset puts this back to 0. */
    int64_t lost = summary->lost_calls - earlier->lost_calls;
    summary->lost_calls = lost > 0 ? lost : 0;
}

void summary_measure(struct summary *summary)
{
    summary_measure_since_start(summary);
    summary_subtract(summary, &at_reset);
}

void summary_set_threads(struct summary *summary, unsigned threads)
{
    summary->threads = threads;
    /* At least one, as these also tell which sampler ran. */
    unsigned most = threads ? threads : 1;
    summary->threads_on_perf = summary->threads_on_perf < most ? summary->threads_on_perf : most;
    summary->threads_on_timer = summary->threads_on_timer < most ? summary->threads_on_timer : most;
}

void summary_count_as_off(enum cpu_use use, uint64_t nanoseconds)
{
    at_reset.nanoseconds[use] += nanoseconds;
    at_reset.nanoseconds[CPU_OFF] -= nanoseconds;
}
