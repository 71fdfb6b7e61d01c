/* A private directory, made on first use and removed at exit. */
#ifndef SUPPORT_SCRATCH_H
#define SUPPORT_SCRATCH_H

#include <glib.h>

/* An absolute path. */
const char *scratch_directory(void);
char *scratch_path(const char *name);

/* The sorted paths of the files in it. */
GPtrArray *scratch_files(void);

void scratch_remove(void);
/* For when it holds the only copy of something. */
void scratch_keep(void);

#endif
