/* Chooses, starts and stops one thread's sources of samples. Everything here is called with signals
 * blocked. */
#ifndef GMON2_SAMPLER_H
#define GMON2_SAMPLER_H

#include "charge.h"
#include "perf.h"
#include "tick_weight.h"
#include "timer.h"

struct sampler_sources {
    bool started;

    bool has_timer;
    int timer;
    struct ticked_time seen_ticks;
    struct tick_weight tick_weight;
    enum cpu_use last_use;

    struct perf_event perf, major_faults;
    uint64_t perf_period;
    bool awaits_first_sample;
    uint64_t user_time_waited;
    uintptr_t last_sample_pc;
    uint64_t last_sample_end, last_sample_cost;
};

struct sampler {
    struct sampler_sources sources;
    uintptr_t start_routine; /* 0 if it is unknown */
    struct charge_workspace workspace;
};

/* In nanoseconds. */
extern uint64_t tick_length;

/* Once, before any sampler starts. Falls back to CPU time if the chosen event cannot be had. */
void sampling_prepare(void);

bool sampling_needs_signal(void);

/* A new thread's clocks are known to stand at zero. */
enum thread_age { THREAD_IS_NEW, THREAD_HAS_RUN };

/* For the calling thread, whose recorder is attached. */
void sampler_start(struct sampler *sampler, enum thread_age age);

/* By the thread itself, or by another once it has gone. */
void sampler_stop(struct sampler *sampler);

/* After perf's first sample. */
void sampler_settle_on_period(struct sampler *sampler);

/* Keeps the time since this reading of thread_cpu_time out of the profile. */
void sampler_account_own_time(struct sampler *sampler, uint64_t since);

/* Starts again after sampler_stop, without counting the thread twice. */
void sampler_resume(struct sampler *sampler);

/* Has another thread start its sampler as soon as it runs, without waking it. */
void sampler_invite(pid_t thread_id);

/* For a new thread, or a forked child: that has neither the timers nor the perf events. */
void sampler_forget_sources(struct sampler *sampler);

#endif
