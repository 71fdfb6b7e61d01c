/* A thread's state, from its creation until it has gone and another can have its memory. */
#ifndef GMON2_THREAD_H
#define GMON2_THREAD_H

#include "sample/weigh.h"
#include "signals/carrier.h"
#include "signals/held.h"
#include "trace/thread_trace.h"

#include <pthread.h>

struct thread {
    struct recorder recorder; /* first, so that this_recorder leads to the thread */
    struct recipient recipient;
    struct thread *next_in_queue;
    void *(*routine)(void *);
    void *argument;
    unsigned destructor_rounds;
    struct thread_trace trace;
    struct sampler sampler;
};

/* NULL until the thread has been adopted. */
static inline struct thread *this_thread(void)
{
    return (struct thread *)this_recorder;
}

void threads_prepare(void);

/* pthread_create, for a caller at this return address. */
int thread_create(pthread_t *handle, const pthread_attr_t *attributes, void *(*routine)(void *),
                  void *argument, uintptr_t creator);

/* Takes in a thread that was created some other way. Returns false if memory has run out. */
bool thread_adopt(void);

/* For the threads that were there before the runtime started. With its lock held. */
void threads_start_sampling(void);

void threads_after_fork(void);

#endif
