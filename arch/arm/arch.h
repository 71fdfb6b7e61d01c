/* What the runtime needs from 32-bit ARM with hardware floating point. */
#ifndef GMON2_ARCH_H
#define GMON2_ARCH_H

long arch_syscall(long number, long a, long b, long c, long d, long e, long f);

#define arch_call_saving_vectors arch_call_saving_vectors
void arch_call_saving_vectors(void (*function)(void *), void *argument);

#include "../generic/defaults.h"

#endif
