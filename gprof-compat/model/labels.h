/* Threads and regions: naming them, and narrowing a profile to one. */
#ifndef MODEL_LABELS_H
#define MODEL_LABELS_H

#include "model/profile.h"

/* "name (ID)", as an interned string. */
const char *labels_thread(const struct labels *labels);

/* The open regions, outermost first. The caller frees the vector. */
char **labels_regions(const struct labels *labels);

/* The length of path up to the next separator that lies at or after start. */
size_t region_path_next_separator(const char *path, size_t start);

/* Keeps the time and calls of one thread (an ID or a name), of one region, or of both; NULL takes
 * all. Fails if the profile has no such thread or region. */
bool profile_select(struct profile *profile, const char *thread, const char *region,
                    GError **error);

#endif
