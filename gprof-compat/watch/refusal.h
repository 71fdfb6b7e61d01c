#ifndef WATCH_REFUSAL_H
#define WATCH_REFUSAL_H

#include "watch/proc_files.h"

/* Says why the kernel does not show this thread's waits, and what would help. */
void explain_refusal(struct task_id task);

#endif
