/* Chooses, starts and stops one thread's sources of samples. There are two:
 * - a timer, which fires at each kernel tick that finds the thread running. Every thread has one.
 * - a perf event, where the kernel allows it. It fires more often, but only in user mode, so the
 *   timer still runs beside it to place the time that the thread spends in the kernel.
 * weigh.h handles their signals. Everything here is called with signals blocked. */
#ifndef GMON2_SAMPLER_H
#define GMON2_SAMPLER_H

#include "charge.h"
#include "perf.h"
#include "rate_limit.h"
#include "settings/settings.h"
#include "tick_weight.h"
#include "timer.h"

struct sampler_sources {
    bool started; /* stays set after a stop, so that nothing starts an ended thread again */

    bool has_timer;
    int timer;
    struct ticked_time seen_ticks; /* as of the timer's last signal */
    struct tick_weight tick_weight;
    enum cpu_use last_use; /* the kind of code that the last sample interrupted */
    /* The same for the last sample that went into the profile, if there is one. */
    enum cpu_use last_recorded_use;
    bool has_recorded;
    uint64_t unplaced; /* time with recording on, waiting for such a sample */

    struct perf_event perf[PERF_MOST_PARTS];
    uint64_t perf_period;
    uint64_t base_period; /* perf_period is a random few percent off this */
    struct rate_watch rate_watch;
    /* perf[0] is still the event that fires only once, at a random point of the first period. */
    bool awaits_first_sample;
    uint64_t user_time_waited; /* for that sample, by the ticks */
    /* Where perf's last sample fell, when its handler ended, and how long that took. */
    uintptr_t last_sample_pc;
    uint64_t last_sample_end, last_sample_cost;
    /* By the wall clock: when a perf sample next looks whether the timer has fired meanwhile. */
    uint64_t next_tick_check;
    bool has_ticked;
};

struct sampler {
    struct sampler_sources sources;
    _Atomic int invitation;  /* the timer of sampler_invite and 1, or 0 */
    uintptr_t start_routine; /* 0 if it is unknown */
    struct charge_workspace workspace;
};

static inline bool sampler_has_perf(const struct sampler_sources *sources)
{
    return sources->perf[0].page;
}

/* Call once, before any sampler starts. Sets sampled_event, and says so if that is not the event
 * that the user asked for. */
void sampling_prepare(void);

/* GMON2_DUMP_EVERY needs the timer's signal even when no samples are taken. */
bool sampling_needs_signal(void);

/* A new thread's CPU clocks stand at zero, so they need not be read. */
enum thread_age { THREAD_IS_NEW, THREAD_HAS_RUN };

/* Starts sampling the calling thread, whose recorder must be attached. Does nothing a second time.
 */
void sampler_start(struct sampler *sampler, enum thread_age age);

/* Called by the thread itself, or by another once it has gone. */
void sampler_stop(struct sampler *sampler);

/* Replaces the perf event that gave the first sample with one that repeats. */
void sampler_settle_on_period(struct sampler *sampler);

/* Reads the kernel's limit on the rate again, and slows perf down if that has dropped. */
void sampler_keep_under_limit(struct sampler *sampler);

/* Counts the thread's CPU time from `since`, a reading of thread_cpu_time, as the profiler's own,
 * so that no sample charges it to the program. */
void sampler_account_own_time(struct sampler *sampler, uint64_t since);

/* Starts again after sampler_stop, when an exec has failed. The summary counts the thread once. */
void sampler_resume(struct sampler *sampler);

/* Only a thread itself can start its sampler. This has another thread do so, by a timer that
 * signals it once it uses CPU time. A thread that is waiting is not disturbed. */
void sampler_invite(struct sampler *sampler, pid_t thread_id);
void sampler_take_invitation(struct sampler *sampler);

/* For a thread that has gone without taking it. */
void sampler_cancel_invitation(struct sampler *sampler);

/* By any thread, while none is to be sampled. */
void sampler_drop_timers(struct sampler *sampler);

/* Stops the calling thread's sampler, such that it can start again. */
void sampler_rest(struct sampler *sampler);

/* Clears the state without stopping anything: for a sampler that goes to a new thread, and in a
 * forked child, which inherits neither timers nor perf mappings. */
void sampler_forget_sources(struct sampler *sampler);

#endif
