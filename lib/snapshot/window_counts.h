/* What each open window has recorded. For holders of the profile lock.
 *
 * Threads count on in their own ledgers, and know nothing of windows. Gathering hands what they
 * have gained since the last time to each open window. While the gate is lent, it also takes that
 * out of the process's own profile. So it comes before anything that reads or moves their counts.
 */
#ifndef GMON2_WINDOW_COUNTS_H
#define GMON2_WINDOW_COUNTS_H

#include "snapshot.h"

/* Both change open_windows, and the gate with it. The first fails if memory has run out. */
bool window_counts_open(unsigned window);
void window_counts_close(unsigned window);

/* Both do nothing unless a window is open or the gate is lent. */
void window_counts_gather(void);
void window_counts_gather_ended_thread(struct recorder *recorder);

/* The program has switched recording on, and what is counted from now on is its own as well. */
void window_counts_return_gate(void);

/* Before archive_library. */
void window_counts_park(struct unloading_library *library);

void window_counts_take_snapshot(unsigned window, struct snapshot *snapshot);

/* The child's windows stay open, and start from nothing. */
void window_counts_after_fork(void);

#endif
