/* How far two sampled times can differ by chance alone. */
#ifndef COMPARISON_SAMPLING_ERROR_H
#define COMPARISON_SAMPLING_ERROR_H

#include "model/profile.h"

/* With two, one unchanged row in twenty would seem to have changed. */
enum { STANDARD_DEVIATIONS = 3 };

/* A count of samples has a variance of at most itself. */
static inline double sampling_variance(const struct profile *profile, uint64_t amount)
{
    return (double)amount * (double)profile->period;
}

static inline bool is_within_error(double difference, double variance)
{
    return difference * difference <= STANDARD_DEVIATIONS * STANDARD_DEVIATIONS * variance;
}

#endif
