/* A thread's start and end. */
#ifndef GMON2_THREAD_H
#define GMON2_THREAD_H

#include "thread_state.h"

#include <pthread.h>

void threads_prepare(void);

/* pthread_create, for a caller at this return address. */
int thread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
                  void *argument, uintptr_t creator);

/* Takes in a thread that was created some other way. Returns false if memory has run out. */
bool thread_adopt(void);

/* For the threads that were there before the runtime started. */
void threads_start_sampling(void);

/* With signals blocked. Other threads stop at their next sample. */
void threads_stop_sampling(void);

/* After that, threads that have not run since still have timers. Before a seccomp filter, this
 * spares them the system calls that end those. */
void threads_drop_timers(void);

/* From the start of the runtime or the end of standby, and during a window. */
extern HIDDEN _Atomic bool samples_threads;

void threads_after_fork(void);

#endif
