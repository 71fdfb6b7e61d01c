/* CPU time that the usual samples fail to charge. On a crowded core a thread can miss hundreds of
 * ticks in a row, and perf loses samples when the kernel throttles it. The thread's exact CPU clock
 * still says how much time there was; this file finds the best place for it.
 * Everything here is called by that thread, with signals blocked. `now` is its CPU time. */
#ifndef GMON2_GAPS_H
#define GMON2_GAPS_H

#include "sampler.h"

/* After a sample has gone into the profile. It also gets the time that was waiting for a place. */
void gaps_note_recorded_sample(struct sampler *sampler, enum cpu_use use);

/* Beside perf: takes the uncharged time that has waited too long for a tick in the kernel. */
uint64_t gaps_take_excess(struct sampler_sources *sources, uint64_t now);

/* The same at the end of a perf sample, if the ticks have stayed away. */
uint64_t gaps_take_kernel_time(struct sampler_sources *sources);

/* Without perf: of the `time` since the last sample, returns the part that belongs to the state
 * that recording is in now, on or off, and disposes of the rest. */
uint64_t gaps_divide_by_state(struct sampler_sources *sources, uint64_t time);

/* When no more samples may come: charges the time since the last, if that is unusually long. */
void gaps_charge_remainder(struct sampler *sampler, uint64_t now);

#endif
