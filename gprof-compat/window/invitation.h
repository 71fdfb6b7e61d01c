/* A box that lies where one running process can open it, until it has. */
#ifndef WINDOW_INVITATION_H
#define WINDOW_INVITATION_H

#include "window/target.h"
#include "window/window.h"

struct invitation {
    const struct box *box;
    uint32_t token;
    int directory;
};

/* Returns false, with errno set, if none of the places will do. */
bool invitation_make(struct invitation *invitation, struct window *window,
                     const struct target *target);

bool invitation_is_answered(const struct invitation *invitation);

/* Removes the file. Whoever has mapped the box keeps it. */
void invitation_withdraw(struct invitation *invitation);

#endif
