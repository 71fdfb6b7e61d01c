/* The -finstrument-functions pair of a library that comes after this one, as under LD_PRELOAD. */
#ifndef GMON2_NEXT_TRACER_H
#define GMON2_NEXT_TRACER_H

typedef void function_reporter(void *function, void *call_site);

/* NULL if there is none. */
extern function_reporter *next_tracer_enter, *next_tracer_exit;

/* Once at start-up. */
void next_tracer_prepare(void);

#endif
