/* A window of a program that `record` starts. No signal is sent for it: each process has its box
 * from the start, and looks there at each sample. */
#ifndef WINDOW_STARTED_H
#define WINDOW_STARTED_H

#include "support/child.h"
#include "window/window.h"

/* Before the program starts. */
struct window *window_in_drop_box(struct window_plan plan, const char *drop_box);

/* Opens and closes it as planned, or closes it at Ctrl-C. It stays ahead if the program ends before
 * the delay is up. */
void window_follow_child(struct window *window, struct child *child);

/* For a second at most. Returns whether all parts are in, or the program has ended. */
bool window_await_parts(const struct window *window, struct child *child);

#endif
