/* Writes a file whole or not at all. */
#ifndef GMON2_REPLACE_H
#define GMON2_REPLACE_H

#include "sink.h"

#include <stdbool.h>

struct replacement {
    const char *path;
    bool is_private;
    /* Other processes may be replacing it too. Then each, in its turn, is shown the old content. */
    bool is_shared;
    /* May be called more than once. `old` is empty unless the file is shared. */
    void (*produce)(struct replacement *replacement, struct sink *out, const struct sink *old);

    /* Set for a device or FIFO. */
    bool is_stream;
};

/* With signals blocked, one at a time. Returns 0 or a negative errno. */
int replace_file(struct replacement *replacement);

#endif
