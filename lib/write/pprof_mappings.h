/* The mappings of a full profile: one for each segment of a module's code, and one for the code
 * that a JIT compiler has listed for perf. */
#ifndef GMON2_PPROF_MAPPINGS_H
#define GMON2_PPROF_MAPPINGS_H

#include "process_labels.h"
#include "snapshot/module.h"

/* Before the first lookup of each write. */
void pprof_mappings_begin(void);

/* The ID of the mapping that has a link-time address. The module may be NULL, and the ID 0. */
uint64_t pprof_mapping_of(const struct module *module, uintptr_t address);

/* As this field of the profile. */
void pprof_put_mappings(struct sink *out, unsigned field, string_writer *put_string);

#endif
