#ifndef SUPPORT_MAGIC_H
#define SUPPORT_MAGIC_H

#include <stdbool.h>

#define GZIP_MAGIC "\x1f\x8b"

/* Such as a pipe, or "-" for stdin. It can be read only once. */
bool is_stream(const char *path);

/* False for anything but an ordinary file, so nothing is taken out of a pipe. */
bool file_starts_with(const char *path, const char *magic);

#endif
