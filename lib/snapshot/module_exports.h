/* The names of a module's exported functions, for when no file can give them. They are copied from
 * its dynamic symbols, and so outlive it. For holders of the profile lock. */
#ifndef GMON2_MODULE_EXPORTS_H
#define GMON2_MODULE_EXPORTS_H

#include "module.h"

/* Does nothing the second time, or once all modules' names take 32 MiB. */
void module_keep_exports(struct module *module, const struct image *image);

/* The kept name of the function that holds a link-time address, or NULL. */
const char *module_export_at(const struct module *module, uintptr_t address);

void module_exports_after_fork(void);

#endif
