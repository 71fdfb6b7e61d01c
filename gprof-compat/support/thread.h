#ifndef SUPPORT_THREAD_H
#define SUPPORT_THREAD_H

#include <glib.h>

/* The thread takes no signal: those are for the one that awaits the program. NULL on failure. */
GThread *start_helper_thread(const char *name, GThreadFunc run, void *closure, GError **error);

#endif
