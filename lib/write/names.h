/* The paths of a profile's files. */
#ifndef GMON2_NAMES_H
#define GMON2_NAMES_H

#include "os/text.h"
#include "snapshot/module.h"

/* Programs set GMON_OUT_PREFIX as they run, and glibc reads it when it writes. Not for signal
 * handlers, which may have interrupted setenv. */
void names_read_environment(void);

void name_gmon_file(struct text *path);
void name_full_profile(struct text *path);
void name_library_file(struct text *path, const char *gmon_path, const struct module *library);

/* The places to try when a path cannot be written. */
void name_in_start_directory(struct text *path, const char *wanted);
void name_in_temporary_directory(struct text *path, const char *wanted);

#endif
