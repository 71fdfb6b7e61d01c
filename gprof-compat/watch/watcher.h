/* Records where other processes' threads wait, and why. It only reads, so it disturbs none. */
#ifndef WATCH_WATCHER_H
#define WATCH_WATCHER_H

#include <sys/types.h>

#include "model/profile.h"

/* Watches a process and its descendants, from a thread that takes no signal. With getpid(), it
 * watches the descendants alone. It says so itself if the kernel refuses. Start it after any child:
 * it raises the limit on descriptors. */
struct watcher *watcher_start(pid_t root);

/* Does nothing a second time. */
void watcher_stop(struct watcher *watcher);

/* Stops it. Call this once the processes' own profiles have been read, and before there is a
 * symbolizer. */
void watcher_add_to(struct watcher *watcher, struct profile *profile);

#endif
