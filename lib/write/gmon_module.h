/* One module's part of a snapshot, as gprof needs to see it. */
#ifndef GMON2_GMON_MODULE_H
#define GMON2_GMON_MODULE_H

#include "gmon_encoder.h"
#include "snapshot/snapshot.h"

/* The run-time range of the executable's histogram, as given to monstartup. */
extern uintptr_t histogram_low, histogram_high;

struct gmon_format gmon_format_of(const struct module *module);

/* Between gmon_begin and gmon_end. */
void gmon_add_module(struct gmon_encoder *encoder, const struct snapshot *snapshot,
                     const struct module *module);

#endif
