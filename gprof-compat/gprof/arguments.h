/* Tells gprof's options from its files, and leaves both as they were typed. */
#ifndef GPROF_ARGUMENTS_H
#define GPROF_ARGUMENTS_H

#include <glib.h>
#include <stdbool.h>

struct gprof_arguments {
    GPtrArray *options; /* after the command's name */
    char **files;       /* ends with NULL */
    bool help, version, no_static, sum, file_info, static_call_graph, own_symbols, own_format;
};

struct gprof_arguments parse_gprof_arguments(char **words);

#endif
