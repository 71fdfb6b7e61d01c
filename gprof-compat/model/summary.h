/* The runtime's "name: value" lines. Counts and seconds add up; other lines are kept once each. */
#ifndef MODEL_SUMMARY_H
#define MODEL_SUMMARY_H

#include <glib.h>
#include <stdint.h>

struct summary *summary_new(void);
void summary_free(struct summary *summary);

void summary_add(struct summary *summary, const char *line);

/* The sum under a name, with seconds in nanoseconds; 0 if there is none. */
uint64_t summary_value(const struct summary *summary, const char *name);

/* The caller frees the array. */
GPtrArray *summary_lines(const struct summary *summary);

#endif
