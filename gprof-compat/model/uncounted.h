/* The functions that `record --calls` could not count. A profile has a comment for each module:
 *
 *     #uncounted: 1a20,1b40 in BUILD-ID      where the functions start in the file
 *     #uncounted: all in PATH                a module with no build ID goes by its path */
#ifndef MODEL_UNCOUNTED_H
#define MODEL_UNCOUNTED_H

#include "model/profile.h"

/* Starts a line of the summary, which goes on with a module's name and the reason. */
#define UNCOUNTED_MODULE "calls not counted in "

/* Does nothing if that place in the file is outside the mapping. */
void uncounted_add(struct profile *profile, const struct mapping *mapping, uint64_t file_offset);
void uncounted_add_all(struct profile *profile, struct mapping *mapping);

/* After the file's mappings are read. False for any other comment. */
bool uncounted_read_comment(struct profile *profile, const char *comment);

void uncounted_add_comments(const struct profile *profile, GPtrArray *comments);

#endif
