/* A window of a program that `record` starts. No signal is sent for it: each process has its box
 * from the start, and looks there at each sample. */
#ifndef WINDOW_STARTED_H
#define WINDOW_STARTED_H

#include "support/child.h"
#include "window/window.h"

/* Before the program starts. */
struct window *window_in_drop_box(struct window_plan plan, const char *drop_box);

/* Opens and closes it as planned, or closes it at Ctrl-C. Returns once all parts are in, or the
 * program has ended. */
void window_follow_child(struct window *window, struct child *child);

#endif
