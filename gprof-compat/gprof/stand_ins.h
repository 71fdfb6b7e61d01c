/* The files that gprof is given in place of the user's. */
#ifndef GPROF_STAND_INS_H
#define GPROF_STAND_INS_H

#include "symbols/symbolizer.h"

/* A binary's code and debug information, with a symbol that gprof accepts for every function.
 * With keep_static, gprof's -a still hides what it would have hidden. */
void write_renamed_binary(const char *path, struct binary *binary, bool keep_static);

/* One binary with the functions of all modules in a full profile. Returns its gmon profile. */
struct profile *write_spanning_binary(const char *path, struct symbolizer *symbolizer,
                                      bool keep_static);

/* gprof drops local symbols such as "f.isra.0", but takes any global one. */
static inline bool is_global_for_gprof(const struct function *function, bool keep_static)
{
    return function->is_global || (!keep_static && strpbrk(function->symbol, ".$"));
}

#endif
