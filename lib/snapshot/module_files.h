/* Follows the files of modules, for the full profile. The path that the loader was given may by now
 * lead to another file or to none. For holders of the profile lock. */
#ifndef GMON2_MODULE_FILES_H
#define GMON2_MODULE_FILES_H

#include "module.h"
#include "os/mapped_files.h"

void module_files_prepare(void);

/* Hears of a module whose file has been deleted, while that is still mapped. */
typedef void lost_file_visitor(const struct module *module, const struct mapped_file *file);

/* For the modules of this round of lookups: sets present_path, and keeps the names of those that
 * have no file. */
void module_files_find(lost_file_visitor *visit_lost);

/* The same for a library in its last destructors. Its names are always kept, because a program may
 * delete the file next. */
void module_files_note_unload(const struct unloading_library *library);

#endif
