/* Each writer returns the contents of a file. */
#ifndef WRITERS_WRITERS_H
#define WRITERS_WRITERS_H

#include "model/profile.h"

GString *write_gmon(const struct profile *profile);
GString *write_pprof(const struct profile *profile);

/* Appends the low size bytes of value. */
static inline void append_integer(GString *out, uint64_t value, unsigned size, bool big_endian)
{
    for (unsigned i = 0; i < size; i++)
        g_string_append_c(out, (char)(value >> 8 * (big_endian ? size - 1 - i : i)));
}

#endif
