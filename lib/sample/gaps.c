#include "gaps.h"

#include "settings/events.h"
#include "switched_time.h"

/* CPU time that perf's samples leave over waits for a tick in the kernel, but only this much of it.
 * More means that the thread is missing its ticks or perf is losing samples, and goes to whatever
 * sample comes next. */
enum { MOST_UNSEEN_KERNEL_TICKS = 8 };

/* With more uncharged time than this, a thread has been missing its ticks. */
enum { LONGEST_USUAL_GAP_TICKS = 3, LONGEST_USUAL_GAP_TICKS_BESIDE_PERF = 6 };

/* The best guess at where time with no sample went is the thread's last recorded sample, or failing
 * one its start routine. */
static void charge_unplaced(struct sampler *sampler)
{
    struct sampler_sources *sources = &sampler->sources;
    if (!sources->unplaced)
        return;
    enum cpu_use use = sources->last_recorded_use;
    if (sources->has_recorded)
        charge_again(&sampler->workspace, sources->unplaced);
    else
        use = charge_address(this_recorder, sampler->start_routine, sources->unplaced);
    recorder_account(this_recorder, use, sources->unplaced);
    sources->unplaced = 0;
}

void gaps_note_recorded_sample(struct sampler *sampler, enum cpu_use use)
{
    sampler->sources.has_recorded = true;
    sampler->sources.last_recorded_use = use;
    charge_unplaced(sampler);
}

uint64_t gaps_take_excess(struct sampler_sources *sources, uint64_t now)
{
    /* Up to a period is still to be charged by perf's next sample. */
    uint64_t kept = MOST_UNSEEN_KERNEL_TICKS * tick_length + sources->perf_period;
    return tick_weight_take_excess(&sources->tick_weight, now, kept);
}

/* The CPU clock is read as seldom as possible: a reading lets the scheduler end the thread's turn
 * between two ticks, so it misses still more. */
uint64_t gaps_take_kernel_time(struct sampler_sources *sources)
{
    if (sources->last_sample_end < sources->next_tick_check)
        return 0;
    sources->next_tick_check = sources->last_sample_end + MOST_UNSEEN_KERNEL_TICKS * tick_length;
    bool has_ticked = sources->has_ticked;
    sources->has_ticked = false;
    return has_ticked ? 0 : gaps_take_excess(sources, thread_cpu_time());
}

uint64_t gaps_divide_by_state(struct sampler_sources *sources, uint64_t time)
{
    uint64_t recorded;
    if (samples_time() && time > LONGEST_USUAL_GAP_TICKS * tick_length &&
        switched_time_divide(time, &recorded)) {
        if (records_this_thread())
            recorder_account(this_recorder, CPU_OFF, time - recorded);
        else
            sources->unplaced += recorded;
        time = records_this_thread() ? recorded : time - recorded;
    }
    switched_time_begin_gap();
    return time;
}

void gaps_charge_remainder(struct sampler *sampler, uint64_t now)
{
    struct sampler_sources *sources = &sampler->sources;
    if (!samples_time() || settings.sampler == SAMPLER_OFF)
        return;
    struct tick_weight *weight = &sources->tick_weight;
    bool has_perf = sampler_has_perf(sources);
    /* What perf leaves over is the kernel's time. */
    if (has_perf && settings.outside == OUTSIDE_DROP)
        return;
    uint64_t usual = has_perf
                         ? LONGEST_USUAL_GAP_TICKS_BESIDE_PERF * tick_length + sources->perf_period
                         : LONGEST_USUAL_GAP_TICKS * tick_length;
    if (now >= weight->weighed_until + usual) {
        uint64_t time = tick_weight_take_excess(weight, now, 0), recorded;
        if (has_perf || !switched_time_divide(time, &recorded))
            recorded = records_this_thread() && sources->last_use != CPU_OFF ? time : 0;
        if (!has_perf)
            switched_time_begin_gap();
        sources->unplaced += recorded;
        recorder_account(this_recorder, CPU_OFF, time - recorded);
    }
    charge_unplaced(sampler);
}
