/* Decoded rules by address, shared by all threads. Nobody waits: a busy slot is a miss. */
#ifndef GMON2_UNWIND_CACHE_H
#define GMON2_UNWIND_CACHE_H

#include "memory.h"
#include "rules.h"

/* Changes when other code may have come to the address. Ask before decoding, so that stale rules
 * are stored as stale. */
uint32_t rules_cache_stamp(struct checked_memory *memory, uintptr_t address);

bool rules_cache_find(uint32_t stamp, uintptr_t address, struct frame_rules *rules);
void rules_cache_store(uint32_t stamp, uintptr_t address, const struct frame_rules *rules);

#endif
