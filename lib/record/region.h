/* Named regions. Each has its own ledger in each thread, so the hooks need not know of them. */
#ifndef GMON2_REGION_H
#define GMON2_REGION_H

#include "recorder.h"

void region_begin(struct recorder *recorder, const char *name);
void region_end(struct recorder *recorder);

/* Makes a region, or NULL for none, the current one. Returns false if memory has run out. */
bool region_enter(struct recorder *recorder, const struct label *region);

#endif
