/* The runtime marks a gmon file with a few bits of its binary's build ID. */
#ifndef READERS_BUILD_STAMP_H
#define READERS_BUILD_STAMP_H

#include "model/profile.h"

/* Takes any file's contents. */
void read_build_stamp(struct profile *profile, const uint8_t *data, size_t size);

#endif
