/* Writes a module's gmon file, adding to what other processes of the run have put there. */
#ifndef GMON2_GMON_FILE_H
#define GMON2_GMON_FILE_H

#include "replace.h"
#include "snapshot/snapshot.h"

enum gmon_file_use {
    GMON_FILE_OWN,        /* for this process alone */
    GMON_FILE_OF_RUN,     /* and this process may write it again */
    GMON_FILE_OF_RUN_LAST /* and it will not */
};

/* Takes the path and privacy from `file`. Returns 0 or a negative errno. */
int gmon_file_write(struct replacement *file, enum gmon_file_use use,
                    const struct snapshot *snapshot, const struct module *module);

/* Whether some process of this run wrote the file for this module. */
bool gmon_file_is_of_run(const char *path, const struct module *module);

void gmon_files_after_fork(void);

#endif
