/* Plans by build ID, in $XDG_CACHE_HOME/gmon2/plans. Without that folder they are just made again.
 */
#ifndef PLAN_CACHE_H
#define PLAN_CACHE_H

#include "plan/plan.h"

/* As module_plan_make, unless the cache has a plan that is whole and for this very code. */
struct module_plan *module_plan_get(struct image *image, const char *path, GError **error);

#endif
