/* The signal that carries samples stays unblocked for real. This file keeps the mask bit that the
 * program believes in. */
#ifndef GMON2_CARRIER_H
#define GMON2_CARRIER_H

#include "os/compiler.h"
#include "os/signal_set.h"

/* 0 if no signal is shared. */
extern int carrier_signal;

/* Set by the handler. */
extern THREAD_LOCAL volatile bool carrier_took_sample;

static inline signal_set carrier_bit(void)
{
    return carrier_signal ? SIGNAL_BIT(carrier_signal) : 0;
}

/* Takes the mask that a thread came with, and returns the one that it should really have. */
signal_set carrier_adopt_mask(signal_set mask);

/* pthread_sigmask as the program sees it. Returns 0 or a negative errno. */
int carrier_change_mask(int how, const sigset_t *set, sigset_t *old_set);

/* sigsuspend as the program sees it. */
int carrier_suspend(const sigset_t *mask, bool program_handles_it);

/* The carrier's bit if one of the program's signals is being held back. */
signal_set carrier_pending(void);

/* Around a call that passes the mask on: makes the real bit what the program believes. */
bool carrier_reveal(void);
void carrier_conceal(bool revealed);

/* For a signal that is no sample. Returns whether the program is to have *info now. */
bool carrier_admit(siginfo_t *info, signal_set interrupted_mask);

#endif
