#include "weigh.h"

#include "gaps.h"
#include "os/loader.h"
#include "registers.h"
#include "settings/events.h"

/* A tick this soon after a sample, at the same place, fell within the sample's own delivery. */
enum { DELIVERY_NANOSECONDS = 20000 };

/* A higher rate is set to resolve one short run, in which a tick given in advance is a gross error.
 */
enum { HIGHEST_RATE_WITH_ADVANCE = 1000 };

enum { WHOLE_SHARE = 1024 };

static bool perf_has_user_time(const struct sampler_sources *sources)
{
    return sampler_has_perf(sources) && samples_time();
}

static void charge_time(struct sampler *sampler, const void *context, uint64_t user,
                        uint64_t system)
{
    struct sampler_sources *sources = &sampler->sources;
    uint64_t weight = samples_time() ? user + system : 0;
    enum cpu_use use = charge_sample(this_recorder, &sampler->workspace, context, weight, system);
    sources->last_use = use;
    recorder_account(this_recorder, use, user);
    recorder_account(this_recorder, use < CPU_KERNEL ? CPU_KERNEL : use, system);
    if (weight && use < CPU_KERNEL)
        gaps_note_recorded_sample(sampler, system > user ? CPU_KERNEL : use);
}

/* The handler's own time is worth a system call to measure only if it walks the stack. */
static bool needs_walk(uintptr_t pc)
{
    return !in_runtime(pc) && (wants_details() || !in_executable(pc));
}

static void take_perf_sample(struct sampler *sampler, const void *context)
{
    struct sampler_sources *sources = &sampler->sources;
    if (!sampler_has_perf(sources))
        return;
    uint64_t period = sources->perf_period;
    sources->last_sample_pc = arch_signal_pc(context);
    if (samples_time()) {
        uint64_t began = needs_walk(sources->last_sample_pc) ? kernel_clock(CLOCK_MONOTONIC) : 0;
        /* The period began with the last sample's handler. If that took all of it, this sample
         * weighs nothing and walks no stack, so the program gets its turn. */
        uint64_t own = sources->last_sample_cost < period ? sources->last_sample_cost : period;
        charge_time(sampler, context, period - own, 0);
        recorder_account(this_recorder, CPU_PROFILER, own);
        tick_weight_skip(&sources->tick_weight, period);
        sources->rate_watch.sampled += period;

        sources->last_sample_end = kernel_clock(CLOCK_MONOTONIC);
        sources->last_sample_cost = began ? sources->last_sample_end - began : 0;
        uint64_t in_kernel = gaps_take_kernel_time(sources);
        if (in_kernel)
            charge_time(sampler, context, 0, in_kernel);
    } else {
        charge_sample(this_recorder, &sampler->workspace, context, period, 0);
    }
    if (sources->awaits_first_sample)
        sampler_settle_on_period(sampler);
}

static uint64_t take_growth(uint64_t *charged, uint64_t now)
{
    uint64_t growth = now > *charged ? now - *charged : 0;
    *charged += growth;
    return growth;
}

/* perf's period already spans the cost of delivering its samples. */
static bool fell_in_delivery(const struct sampler_sources *sources, const void *context)
{
    return arch_signal_pc(context) == sources->last_sample_pc &&
           kernel_clock(CLOCK_MONOTONIC) - sources->last_sample_end < DELIVERY_NANOSECONDS;
}

/* The single first signal is lost if another of the same number was pending at that moment. */
static bool first_sample_was_lost(struct sampler_sources *sources, uint64_t user)
{
    if (!sources->awaits_first_sample)
        return false;
    sources->user_time_waited += user;
    return sources->user_time_waited >
           2 * tick_length + (samples_time() ? sources->perf_period : 0);
}

/* The ticks only say how the time divides between user mode and the kernel. */
static void weigh_tick_alone(struct sampler *sampler, const void *context, struct ticked_time ticks)
{
    struct sampler_sources *sources = &sampler->sources;
    uint64_t time = tick_weight_take(&sources->tick_weight, sampler->start_routine,
                                     thread_cpu_time(), tick_length);
    if (!sampler_has_perf(sources))
        time = gaps_divide_by_state(sources, time);
    uint64_t system_share =
        ticks.system ? ticks.system * WHOLE_SHARE / (ticks.user + ticks.system) : 0;
    uint64_t in_kernel = time * system_share / WHOLE_SHARE;
    charge_time(sampler, context, time - in_kernel, in_kernel);
}

/* What perf leaves over is the kernel's time, and a tick in the kernel says where it belongs. */
static void weigh_tick_beside_perf(struct sampler *sampler, const void *context, uint64_t system)
{
    struct sampler_sources *sources = &sampler->sources;
    uint64_t now = thread_cpu_time();
    if (system > tick_length || (system && !fell_in_delivery(sources, context))) {
        uint64_t first_weight = settings.rate > HIGHEST_RATE_WITH_ADVANCE ? 0 : tick_length;
        charge_time(
            sampler, context, 0,
            tick_weight_take(&sources->tick_weight, sampler->start_routine, now, first_weight));
        return;
    }
    uint64_t lost_by_perf = gaps_take_excess(sources, now);
    if (lost_by_perf)
        charge_time(sampler, context, lost_by_perf, 0);
}

static void take_tick(struct sampler *sampler, const void *context)
{
    struct sampler_sources *sources = &sampler->sources;
    if (!sources->has_timer || settings.sampler == SAMPLER_OFF)
        return;
    struct ticked_time now = ticked_time_now();
    struct ticked_time ticks = {take_growth(&sources->seen_ticks.user, now.user),
                                take_growth(&sources->seen_ticks.system, now.system)};
    sources->has_ticked = true;
    bool perf_is_late = first_sample_was_lost(sources, ticks.user);
    if (perf_has_user_time(sources) && !perf_is_late)
        weigh_tick_beside_perf(sampler, context, ticks.system);
    else
        weigh_tick_alone(sampler, context, ticks);

    if (perf_is_late)
        sampler_settle_on_period(sampler);
    else if (sampler_has_perf(sources) && rate_watch_tick(&sources->rate_watch, ticks.user))
        sampler_keep_under_limit(sampler);
}

static bool is_from_perf(const struct sampler_sources *sources, const siginfo_t *info)
{
    for (unsigned part = 0; part < PERF_MOST_PARTS; part++)
        if (perf_sent(&sources->perf[part], info))
            return true;
    return false;
}

bool weigh_signal(struct sampler *sampler, const siginfo_t *info, const void *context)
{
    if (timer_sent(info, TIMER_EVERY_TICK)) {
        if (sampler)
            take_tick(sampler, context);
    } else if (timer_sent(info, TIMER_ONCE)) {
        timer_stop(info->si_timerid);
        if (sampler)
            sampler_take_invitation(sampler);
    } else if (sampler && is_from_perf(&sampler->sources, info)) {
        take_perf_sample(sampler, context);
    } else {
        return false;
    }
    return true;
}

void weigh_remainder(struct sampler *sampler)
{
    if (sampler->sources.has_timer || sampler_has_perf(&sampler->sources))
        gaps_charge_remainder(sampler, thread_cpu_time());
}

void weigh_thread_end(struct sampler *sampler)
{
    struct sampler_sources *sources = &sampler->sources;
    sources->started = true; /* and so never again */
    bool had_perf = sampler_has_perf(sources);
    if (!sources->has_timer && !had_perf)
        return;
    uint64_t now = thread_cpu_time();
    gaps_charge_remainder(sampler, now);
    if (sources->has_timer && records_this_thread())
        tick_weight_close(&sources->tick_weight, sampler->start_routine, now);
    sampler_stop(sampler);
    if (had_perf)
        sampler_account_own_time(sampler, now);
}
