/* libgmon2: the runtime behind -pg. Link with -pg -lgmon2 and read gmon.out with gprof. */
#ifndef GMON2_H
#define GMON2_H

#if defined __has_include
#if __has_include(<sys/gmon.h>)
#include <sys/gmon.h>
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

#ifndef _SYS_GMON_H
/* Starts profiling, with a histogram of the executable's code from low to high. -pg calls it. */
void monstartup(unsigned long low, unsigned long high);

/* Stops profiling and writes the profile. monstartup may then start afresh. */
void _mcleanup(void);
#endif

/* Switches recording off (0) or on for the whole process. It does not nest, and is safe in any
 * thread or signal handler. In a program built without -pg, moncontrol(1) starts profiling. */
void moncontrol(int mode);

/* The same switch for the calling thread alone. A thread records when both are on. */
void gmon2_thread_control(int mode);

/* Writes the profile so far to path, or to the usual place if that is NULL, and goes on recording.
 * Returns 0 or a negative errno. Async-signal-safe. */
int gmon2_dump(const char *path);

/* Forgets what has been recorded so far, on all threads. Async-signal-safe. */
void gmon2_reset(void);

/* Labels the calling thread's time and calls in the full profile. Regions nest, the name is copied,
 * and an end without a begin does nothing. */
void gmon2_region_begin(const char *name);
void gmon2_region_end(void);

#ifdef __cplusplus
}
#endif

#endif
