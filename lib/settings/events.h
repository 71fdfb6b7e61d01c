/* The things that can be sampled. */
#ifndef GMON2_EVENTS_H
#define GMON2_EVENTS_H

#include "settings.h"

/* By enum event_setting; ends with NULL. */
extern const char *const event_names[];

static inline bool samples_time(void)
{
    return settings.event == EVENT_CPU;
}

/* Between two samples of the chosen event, in nanoseconds or occurrences. */
uint64_t nominal_period(void);

#endif
