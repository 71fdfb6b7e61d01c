/* Leaves `gmon2 record` a copy of a binary that has been deleted or replaced during the run. */
#ifndef GMON2_LOST_FILE_H
#define GMON2_LOST_FILE_H

#include "snapshot/module_files.h"

/* Does nothing outside `record`, or where the process has no way left to open the file. */
void lost_file_copy(const struct module *module, const struct mapped_file *file);

#endif
