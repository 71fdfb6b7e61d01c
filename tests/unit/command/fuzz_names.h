/* The part of the fuzz target that turns what was read into names. It aborts on a fault. */
#ifndef FUZZ_NAMES_H
#define FUZZ_NAMES_H

#include "model/profile.h"

/* Each location's frames can be named, and are stored again as they were read. */
void check_stored_frames(struct profile *profile);

/* Names a few addresses from a map with these bytes. Returns how many of them it lists. */
unsigned name_from_perf_map(const uint8_t *data, size_t size);

#endif
