/* A private directory, made on first use and removed at exit. */
#ifndef SUPPORT_SCRATCH_H
#define SUPPORT_SCRATCH_H

#include <glib.h>

/* An absolute path. */
char *scratch_path(const char *name);

/* A directory within it for children to write to, even after they become another user. It is open
 * to whoever knows its random name. */
const char *scratch_drop_box(void);
/* Their paths, sorted. */
GPtrArray *scratch_dropped_files(void);

void scratch_remove(void);
/* For when it holds the only copy of something. */
void scratch_keep(void);

#endif
