/* A module's plan, and what it leaves out. docs/counting.md has the method. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "plan/image.h"

/* After the plan that the runtime gets come the names of the imports that the module may call
 * uncounted, each with a NUL. */
struct module_plan {
    uint32_t counted; /* functions, with those built with -pg */
    uint32_t missed_names_size;
    struct plan plan;
};

static inline size_t module_plan_size(const struct module_plan *module)
{
    return offsetof(struct module_plan, plan) + plan_size(&module->plan) +
           module->missed_names_size;
}

static inline const char *module_missed_names(const struct module_plan *module)
{
    return (const char *)module + module_plan_size(module) - module->missed_names_size;
}

/* The symbols are struct function_symbol. NULL if the whole module is to be left alone. The caller
 * frees the result. */
struct module_plan *module_plan_make(struct image *image, const GArray *symbols, const char *name,
                                     GError **error);

#endif
