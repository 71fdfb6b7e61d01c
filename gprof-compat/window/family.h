/* A running process and its descendants, as far as they are in a window or should be. A child that
 * is forked within the window joins it unasked. All others are invited by a knock. */
#ifndef WINDOW_FAMILY_H
#define WINDOW_FAMILY_H

#include "window/target.h"
#include "window/window.h"

struct family *family_new(struct window *window, pid_t head);

/* Finds new descendants, and those that have run another program. */
void family_search(struct family *family);

/* Knocks where an invitation, or after the window's end a part, is still awaited. Returns whether
 * there is any such process. It must be called often while there is. */
bool family_knock(struct family *family);

/* As of the last search. */
unsigned family_count_alive(const struct family *family);
unsigned family_count_recording(const struct family *family);

/* Withdraws what invitations are left, and says who could not be reached. */
void family_leave(struct family *family);

#endif
