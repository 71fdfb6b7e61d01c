/* A window of a process that is already running, and of its descendants. */
#ifndef WINDOW_RUNNING_H
#define WINDOW_RUNNING_H

#include "window/target.h"
#include "window/window.h"

/* Fatal, with the remedy, unless the process or one of its descendants can be recorded. */
struct target require_recordable(pid_t id);

/* Returns once the window is over and the parts are in. It ends as planned, at Ctrl-C or a request
 * to terminate, or with the last process. */
struct window *window_of_running(const struct target *head, struct window_plan plan, bool is_quiet);

#endif
