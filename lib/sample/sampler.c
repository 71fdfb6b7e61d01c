#include "sampler.h"

#include "os/hash.h"
#include "refusal.h"
#include "settings/events.h"
#include "switched_time.h"

#include <stdatomic.h>
#include <string.h>

/* The kernel's standard signals merge; its real-time ones queue, up to a limit. */
enum { FIRST_QUEUED_SIGNAL = 32 };

static unsigned perf_parts;

/* An error that no later thread needs to meet again, or 0. */
static _Atomic int lasting_refusal;

/* 2% to 10% off the base, so as not to fall into step with a clock-paced loop. */
static void choose_period(struct sampler_sources *sources, uint64_t base, uint64_t random)
{
    uint64_t offset = base / 50 + random / 2 % (base * 2 / 25 + 1);
    sources->base_period = base;
    sources->perf_period = random % 2 ? base + offset : base - offset;
}

/* Why perf is not to be asked, or 0. */
static int reason_against_perf(void)
{
    if (lasting_refusal)
        return lasting_refusal;
    if (settings.sampler == SAMPLER_TIMER || settings.sampler == SAMPLER_OFF)
        return -EPERM;
    return settings.sampler == SAMPLER_PERF || perf_is_safe_to_try() ? 0 : -EPERM;
}

static void stop_perf(struct sampler_sources *sources)
{
    sources->awaits_first_sample = false;
    for (unsigned part = 0; part < PERF_MOST_PARTS; part++)
        perf_stop(&sources->perf[part]);
}

/* Starts a part, in place of the one that may be running. */
static int start_part(struct sampler_sources *sources, unsigned part, uint64_t period)
{
    struct perf_event *event = &sources->perf[part], old = *event;
    event->page = NULL;
    int error = perf_start(event, part, period, period < sources->perf_period);
    /* The old event goes last: the kernel is slow to open one when it has none. */
    perf_stop(&old);
    if (error == -EACCES || error == -ENOSYS)
        lasting_refusal = error;
    return error;
}

/* The first sample comes at a random point of the first period, so that a short thread gets its
 * fair share. An event cannot change its period without a descriptor, so that takes two events. */
static int start_perf_at_random_phase(struct sampler_sources *sources)
{
    int error = reason_against_perf();
    if (error)
        return error;
    uint64_t base = rate_limit_period(), random = random_number();
    if (!base)
        return RATE_LIMIT_TOO_LOW;
    choose_period(sources, base, random);
    uint64_t phase = 1 + hash_mix(random, 0) % sources->perf_period;
    sources->awaits_first_sample = phase < sources->perf_period;
    sources->user_time_waited = 0;
    for (unsigned part = 0; part < perf_parts && !error; part++)
        error = start_part(sources, part, part ? sources->perf_period : phase);
    return error;
}

static void do_without_perf(struct sampler_sources *sources, int error)
{
    stop_perf(sources);
    if (settings.sampler == SAMPLER_OFF)
        return;
    if (!samples_time()) {
        say_thread_is_not_sampled(error);
    } else if (!sources->has_timer) {
        say_thread_is_not_sampled(sources->timer);
    } else {
        say_timer_replaces_perf(error);
        switched_time_start(sources->tick_weight.weighed_until);
    }
}

void sampler_account_own_time(struct sampler *sampler, uint64_t since)
{
    uint64_t time = thread_cpu_time() - since;
    recorder_account(this_recorder, CPU_PROFILER, time);
    tick_weight_skip(&sampler->sources.tick_weight, time);
    sampler->sources.seen_ticks = ticked_time_now();
}

void sampler_settle_on_period(struct sampler *sampler)
{
    struct sampler_sources *sources = &sampler->sources;
    uint64_t began = thread_cpu_time();
    sources->awaits_first_sample = false;
    int error = reason_against_perf();
    if (!error)
        error = start_part(sources, 0, sources->perf_period);
    if (error)
        do_without_perf(sources, error);
    sampler_account_own_time(sampler, began);
}

void sampler_keep_under_limit(struct sampler *sampler)
{
    struct sampler_sources *sources = &sampler->sources;
    /* The running event is better than none. A seccomp filter may be newer than that event, and
     * so is respected even if the user asked for perf. */
    if (sampled_event == EVENT_PAGE_FAULTS || lasting_refusal || !perf_is_safe_to_try())
        return;
    rate_limit_read();
    uint64_t base = rate_limit_period();
    if (base && base <= sources->base_period)
        return;
    uint64_t began = thread_cpu_time();
    int error = base ? 0 : RATE_LIMIT_TOO_LOW;
    choose_period(sources, base, random_number());
    sources->awaits_first_sample = false;
    for (unsigned part = 0; part < perf_parts && !error; part++)
        error = start_part(sources, part, sources->perf_period);
    if (error)
        do_without_perf(sources, error);
    sampler_account_own_time(sampler, began);
}

bool sampling_needs_signal(void)
{
    return settings.sampler != SAMPLER_OFF || settings.dump_every;
}

/* Returns 0 if the kernel grants every part of sampled_event. */
static int try_event(void)
{
    int error = reason_against_perf();
    perf_parts = error ? 0 : perf_find_parts();
    struct sampler_sources trial = {0};
    for (unsigned part = 0; part < perf_parts && !error; part++)
        error = start_part(&trial, part, INT32_MAX);
    stop_perf(&trial);
    return error;
}

void sampling_prepare(void)
{
    timer_prepare();
    sampled_event = settings.event;
    int error = samples_time() || settings.sampler == SAMPLER_OFF ? 0 : try_event();
    if (error) {
        say_event_is_replaced(error);
        sampled_event = EVENT_CPU;
    }
    if (samples_time())
        perf_parts = perf_find_parts();
    if (!reason_against_perf())
        rate_limit_read();
}

static void start_sources(struct sampler *sampler, enum thread_age age)
{
    struct sampler_sources *sources = &sampler->sources;
    sources->started = true;
    if (!sampling_needs_signal())
        return;
    sources->timer = timer_start(this_recorder->thread_id, settings.signal, TIMER_EVERY_TICK);
    sources->has_timer = sources->timer >= 0;
    uint64_t began = age == THREAD_HAS_RUN ? thread_cpu_time() : 0;
    sources->tick_weight.weighed_until = began;

    /* Where a timer cannot queue its signal, perf's would turn into a deadly SIGIO. */
    int error = sources->timer;
    if (sources->has_timer || settings.signal < FIRST_QUEUED_SIGNAL)
        error = start_perf_at_random_phase(sources);
    if (error)
        do_without_perf(sources, error);
    /* Opening a perf event takes long enough to matter in a short thread. */
    if (age == THREAD_HAS_RUN || sampler_has_perf(sources))
        sampler_account_own_time(sampler, began);
}

void sampler_resume(struct sampler *sampler)
{
    start_sources(sampler, THREAD_HAS_RUN);
}

void sampler_start(struct sampler *sampler, enum thread_age age)
{
    if (sampler->sources.started)
        return;
    start_sources(sampler, age);
    if (sampler_has_perf(&sampler->sources))
        atomic_fetch_add(&record_totals.threads_on_perf, 1);
    else if (sampler->sources.has_timer && settings.sampler != SAMPLER_OFF)
        atomic_fetch_add(&record_totals.threads_on_timer, 1);
}

/* By any thread. Returns whether there was one. */
static bool stop_timer(struct sampler_sources *sources)
{
    bool had_timer = __atomic_exchange_n(&sources->has_timer, false, __ATOMIC_SEQ_CST);
    if (had_timer)
        timer_stop(sources->timer);
    return had_timer;
}

void sampler_stop(struct sampler *sampler)
{
    stop_timer(&sampler->sources);
    stop_perf(&sampler->sources);
}

void sampler_invite(struct sampler *sampler, pid_t thread_id)
{
    enum { BEING_MADE = -1 };
    /* A thread that sleeps through many windows must not collect a timer from each. */
    if (!sampling_needs_signal() ||
        !atomic_compare_exchange_strong(&sampler->invitation, &(int){0}, BEING_MADE))
        return;
    int timer = timer_start(thread_id, settings.signal, TIMER_ONCE);
    atomic_compare_exchange_strong(&sampler->invitation, &(int){BEING_MADE},
                                   timer < 0 ? 0 : timer + 1);
}

void sampler_take_invitation(struct sampler *sampler)
{
    sampler->invitation = 0;
    sampler_start(sampler, THREAD_HAS_RUN);
}

void sampler_cancel_invitation(struct sampler *sampler)
{
    int invitation = atomic_exchange(&sampler->invitation, 0);
    if (invitation > 0)
        timer_stop(invitation - 1);
}

void sampler_drop_timers(struct sampler *sampler)
{
    sampler_cancel_invitation(sampler);
    /* With perf, its next sample puts it to rest. */
    if (stop_timer(&sampler->sources) && !sampler_has_perf(&sampler->sources))
        sampler->sources.started = false;
}

void sampler_rest(struct sampler *sampler)
{
    struct sampler_sources *sources = &sampler->sources;
    if (!sources->has_timer && !sampler_has_perf(sources))
        return;
    sampler_stop(sampler);
    /* The stopped events still tell their pending signals from the program's. */
    struct perf_event stopped[PERF_MOST_PARTS];
    memcpy(stopped, sources->perf, sizeof stopped);
    sampler_forget_sources(sampler);
    memcpy(sources->perf, stopped, sizeof stopped);
}

void sampler_forget_sources(struct sampler *sampler)
{
    sampler->sources = (struct sampler_sources){0};
    sampler->workspace.charged_count = 0;
}
