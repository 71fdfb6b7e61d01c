#ifndef SUPPORT_MAGIC_H
#define SUPPORT_MAGIC_H

#include <stdbool.h>

/* False for anything but an ordinary file, so nothing is taken out of a pipe. */
bool file_starts_with(const char *path, const char *magic);

#endif
