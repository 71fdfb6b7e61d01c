/* A module's plan, and what it leaves out. docs/counting.md has the method. */
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "plan/image.h"

struct left_out {
    uint32_t file_offset, doubt;
};

/* It is followed by the plan that the runtime gets, and then by the functions left out. */
struct module_plan {
    uint32_t counted, left_out_count; /* functions; those built with -pg are among the first */
    struct plan plan;
};

static inline size_t module_plan_size(const struct module_plan *module)
{
    return offsetof(struct module_plan, plan) + plan_size(&module->plan) +
           (size_t)module->left_out_count * sizeof(struct left_out);
}

static inline const struct left_out *module_left_out(const struct module_plan *module)
{
    return (const void *)((const char *)&module->plan + plan_size(&module->plan));
}

/* The symbols are struct function_symbol. NULL if the whole module is to be left alone. The caller
 * frees the result. */
struct module_plan *module_plan_make(struct image *image, const GArray *symbols, const char *name,
                                     GError **error);

#endif
