/* Names generated code from /tmp/perf-PID.map, which JIT compilers write for perf. The runtime
 * gives such code a mapping with that path. */
#ifndef SYMBOLS_PERF_MAP_H
#define SYMBOLS_PERF_MAP_H

#include "model/profile.h"

#define GENERATED_CODE "[jit]"

bool is_perf_map(const struct mapping *mapping);

/* Stores a name in each location of generated code that has none. */
void name_generated_code(struct profile *profile);

#endif
