#include "sampler.h"

#include "os/hash.h"
#include "os/kernel.h"
#include "os/message.h"
#include "registers.h"
#include "settings/events.h"

#include <stdatomic.h>

/* A tick this soon after a sample, at the same place, fell within the sample's own delivery. */
enum { DELIVERY_NANOSECONDS = 20000 };

/* The kernel's standard signals merge; its real-time ones queue, up to a limit. */
enum { FIRST_QUEUED_SIGNAL = 32 };

/* More time than this beside perf's, with no tick in the kernel, is perf samples that were lost. */
enum { MOST_UNSEEN_KERNEL_TICKS = 8 };

enum { WHOLE_SHARE = 1024 };

static uint64_t tick;
static _Atomic bool perf_is_refused;

static bool samples_time(void)
{
    return settings.event == EVENT_CPU;
}

static bool perf_has_user_time(const struct sampler_sources *sources)
{
    return sources->perf.page && samples_time();
}

/* 2% to 10% off the nominal period, so as not to fall into step with a clock-paced loop. */
static uint64_t random_period(uint64_t random)
{
    uint64_t nominal = nominal_period();
    uint64_t offset = nominal / 50 + random / 2 % (nominal * 2 / 25 + 1);
    return random % 2 ? nominal + offset : nominal - offset;
}

static bool may_try_perf(void)
{
    if (perf_is_refused || settings.sampler == SAMPLER_TIMER || settings.sampler == SAMPLER_OFF)
        return false;
    return settings.sampler == SAMPLER_PERF || perf_is_safe_to_try();
}

static int start_perf(struct sampler_sources *sources, uint64_t period, bool only_once)
{
    int error = perf_start(&sources->perf, settings.event, period, only_once, settings.signal);
    if (error == -EACCES || error == -ENOSYS)
        perf_is_refused = true;
    sources->awaits_first_sample = only_once && !error;
    return error;
}

/* The first sample comes at a random point of the first period, so that a short thread gets its
 * fair share. An event cannot change its period without a descriptor, so that takes two events. */
static int start_perf_at_random_phase(struct sampler_sources *sources)
{
    if (!may_try_perf())
        return -EPERM;
    uint64_t random = random_number();
    sources->perf_period = random_period(random);
    sources->user_time_waited = 0;
    if (settings.event == EVENT_PAGE_FAULTS)
        perf_start(&sources->major_faults, PERF_MAJOR_FAULTS, 1, false, settings.signal);
    uint64_t phase = 1 + hash_mix(random, 0) % sources->perf_period;
    return start_perf(sources, phase, phase < sources->perf_period);
}

static uint64_t thread_time(void)
{
    return kernel_clock(CLOCK_THREAD_CPUTIME_ID);
}

/* Opening and closing perf events takes long enough to matter in a short thread. */
static void account_own_time(struct sampler_sources *sources, uint64_t since)
{
    uint64_t time = thread_time() - since;
    recorder_account(this_recorder, CPU_PROFILER, time);
    tick_weight_skip(&sources->tick_weight, time);
    sources->seen_ticks = ticked_time_now();
}

static void settle_on_period(struct sampler_sources *sources)
{
    uint64_t began = thread_time();
    sources->awaits_first_sample = false;
    struct perf_event first = sources->perf;
    sources->perf.page = NULL;
    /* The old event goes last: the kernel is slow to open one when it has none. */
    if (may_try_perf())
        start_perf(sources, sources->perf_period, false);
    perf_stop(&first);
    account_own_time(sources, began);
}

bool sampling_needs_signal(void)
{
    return settings.sampler != SAMPLER_OFF || settings.dump_every;
}

void sampling_prepare(void)
{
    tick = tick_nanoseconds();
    if (samples_time() || settings.sampler == SAMPLER_OFF)
        return;
    struct sampler_sources trial = {0};
    int error = may_try_perf() ? start_perf(&trial, INT32_MAX, false) : -EPERM;
    perf_stop(&trial.perf);
    if (!error)
        return;
    const char *cause = error_text(error);
    if (settings.sampler == SAMPLER_TIMER)
        cause = "GMON2_SAMPLER is timer";
    else if (error == -ENOENT || error == -EOPNOTSUPP)
        cause = "this machine has no such counter";
    SAY("GMON2_EVENT=", event_names[settings.event], " is not available (", cause,
        "); sampling CPU time instead");
    settings.event = EVENT_CPU;
}

static void report_unsampled_thread(int error)
{
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&reported))
        SAY("cannot sample a thread's ", samples_time() ? "time" : event_names[settings.event],
            ": ", error_text(error), "; calls are still counted");
}

static void start_sources(struct sampler_sources *sources, enum thread_age age)
{
    sources->started = true;
    if (!sampling_needs_signal())
        return;
    sources->timer = timer_start(this_recorder->thread_id, settings.signal, TIMER_EVERY_TICK);
    sources->has_timer = sources->timer >= 0;
    uint64_t began = age == THREAD_HAS_RUN ? thread_time() : 0;
    sources->tick_weight.weighed_until = began;

    /* Where a timer cannot queue its signal, perf's would turn into a deadly SIGIO. */
    int error = sources->timer;
    if (sources->has_timer || settings.signal < FIRST_QUEUED_SIGNAL)
        error = start_perf_at_random_phase(sources);
    if (error && settings.sampler != SAMPLER_OFF && !(samples_time() && sources->has_timer))
        report_unsampled_thread(samples_time() ? sources->timer : error);
    if (age == THREAD_HAS_RUN || sources->perf.page)
        account_own_time(sources, began);
}

void sampler_resume(struct sampler *sampler)
{
    start_sources(&sampler->sources, THREAD_HAS_RUN);
}

void sampler_start(struct sampler *sampler, enum thread_age age)
{
    if (sampler->sources.started)
        return;
    start_sources(&sampler->sources, age);
    if (sampler->sources.perf.page)
        atomic_fetch_add(&record_totals.threads_on_perf, 1);
    else if (sampler->sources.has_timer && settings.sampler != SAMPLER_OFF)
        atomic_fetch_add(&record_totals.threads_on_timer, 1);
}

void sampler_stop(struct sampler *sampler)
{
    struct sampler_sources *sources = &sampler->sources;
    if (sources->has_timer)
        timer_stop(sources->timer);
    sources->has_timer = sources->awaits_first_sample = false;
    perf_stop(&sources->perf);
    perf_stop(&sources->major_faults);
}

void sampler_stop_for_good(struct sampler *sampler)
{
    struct sampler_sources *sources = &sampler->sources;
    sources->started = true;
    if (!sources->has_timer && !sources->perf.page)
        return;
    uint64_t now = thread_time();
    if (sources->has_timer && recording && !this_thread_paused)
        tick_weight_close(&sources->tick_weight, sampler->start_routine, now);
    bool had_perf = sources->perf.page;
    sampler_stop(sampler);
    if (had_perf)
        account_own_time(sources, now);
}

void sampler_invite(pid_t thread_id)
{
    if (sampling_needs_signal())
        timer_start(thread_id, settings.signal, TIMER_ONCE);
}

void sampler_forget_sources(struct sampler *sampler)
{
    sampler->sources = (struct sampler_sources){0};
}

static void charge_time(struct sampler *sampler, const void *context, uint64_t user,
                        uint64_t system)
{
    enum cpu_use use = charge_sample(this_recorder, &sampler->workspace, context,
                                     samples_time() ? user + system : 0);
    recorder_account(this_recorder, use, user);
    recorder_account(this_recorder, use < CPU_KERNEL ? CPU_KERNEL : use, system);
}

static void take_perf_sample(struct sampler *sampler, const void *context)
{
    struct sampler_sources *sources = &sampler->sources;
    if (!sources->perf.page)
        return;
    if (samples_time()) {
        charge_time(sampler, context, sources->perf_period, 0);
        tick_weight_skip(&sources->tick_weight, sources->perf_period);
    } else {
        charge_sample(this_recorder, &sampler->workspace, context, sources->perf_period);
    }
    if (sources->awaits_first_sample)
        settle_on_period(sources);
    sources->last_sample_pc = arch_signal_pc(context);
    sources->last_sample_end = kernel_clock(CLOCK_MONOTONIC);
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
    return sources->user_time_waited > 2 * tick + (samples_time() ? sources->perf_period : 0);
}

static void take_tick(struct sampler *sampler, const void *context)
{
    struct sampler_sources *sources = &sampler->sources;
    if (!sources->has_timer)
        return;
    struct ticked_time ticks = ticked_time_now();
    uint64_t user = take_growth(&sources->seen_ticks.user, ticks.user);
    uint64_t system = take_growth(&sources->seen_ticks.system, ticks.system);
    uint64_t now = thread_time();
    bool perf_is_late = first_sample_was_lost(sources, user);

    /* The ticks only say how the time divides. Beside perf, what is left over is the kernel's. */
    uint64_t system_share = system ? system * WHOLE_SHARE / (user + system) : 0;
    bool is_charged = settings.sampler != SAMPLER_OFF;
    if (perf_has_user_time(sources) && !perf_is_late) {
        system_share = WHOLE_SHARE;
        is_charged = system > tick || (system && !fell_in_delivery(sources, context));
    }
    if (is_charged) {
        uint64_t time = tick_weight_take(&sources->tick_weight, sampler->start_routine, now, tick);
        uint64_t in_kernel = time * system_share / WHOLE_SHARE;
        charge_time(sampler, context, time - in_kernel, in_kernel);
    } else {
        tick_weight_limit(&sources->tick_weight, now, MOST_UNSEEN_KERNEL_TICKS * tick);
    }
    if (perf_is_late)
        settle_on_period(sources);
}

bool sampler_take_signal(struct sampler *sampler, const siginfo_t *info, const void *context)
{
    if (timer_sent(info, TIMER_EVERY_TICK)) {
        if (sampler)
            take_tick(sampler, context);
    } else if (timer_sent(info, TIMER_ONCE)) {
        timer_stop(info->si_timerid);
        if (sampler)
            sampler_start(sampler, THREAD_HAS_RUN);
    } else if (sampler && (perf_sent(&sampler->sources.perf, info) ||
                           perf_sent(&sampler->sources.major_faults, info))) {
        take_perf_sample(sampler, context);
    } else {
        return false;
    }
    return true;
}
