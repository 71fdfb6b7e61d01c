/* Which libraries `gmon2 record --calls=PATTERNS` wants counted. */
#ifndef GMON2_PATCH_WANTED_H
#define GMON2_PATCH_WANTED_H

#include <stdbool.h>

bool library_is_wanted(const char *path);

#endif
