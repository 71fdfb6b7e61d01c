/* The full profile, as docs/full-profile.md describes it. */
#ifndef GMON2_PPROF_H
#define GMON2_PPROF_H

#include "sink.h"
#include "snapshot/snapshot.h"

/* gmon_path is NULL if no gmon file was written. */
void pprof_write(struct sink *out, const struct snapshot *snapshot, const char *gmon_path);

#endif
