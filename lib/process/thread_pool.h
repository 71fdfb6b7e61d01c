/* Memory for threads' state. A thread makes calls to its very end, in TLS destructors and in libc's
 * own clean-up, so its state is reused only once the kernel says that it has gone. */
#ifndef GMON2_THREAD_POOL_H
#define GMON2_THREAD_POOL_H

#include "thread.h"

/* All but the last three are for holders of the runtime's lock. */

/* NULL if memory has run out. */
struct thread *pool_take(void);

/* The thread is ending, was never started, or will end without notice. */
void pool_reuse_once_gone(struct thread *thread);

bool pool_thread_has_gone(const struct thread *thread);
void *pool_signal_stack_of(struct thread *thread);
void pool_after_fork(void);

#endif
