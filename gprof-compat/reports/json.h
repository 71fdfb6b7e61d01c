/* A profile's values as json-c objects. */
#ifndef REPORTS_JSON_H
#define REPORTS_JSON_H

#include <json.h>

#include "model/profile.h"

/* Any bytes; NULL gives null. */
json_object *json_text(const char *text);

json_object *json_seconds(uint64_t nanoseconds);
/* Seconds or a number of events. */
json_object *json_amount(const struct profile *profile, uint64_t amount);
/* The same for an amount that was worked out, and may be small or negative. */
json_object *json_fraction(const struct profile *profile, double amount);
json_object *json_unit(const struct profile *profile);

/* Unknown calls are null, and the object then has "calls_unknown". */
void json_add_calls(json_object *object, const char *key, uint64_t calls, bool are_unknown);

enum { JSON_LABEL_WIDTH = 60 };

/* Adds "elapsed", "wall" and "mostly_waited". */
void json_add_timing(json_object *root, const struct profile *profile);

/* Frees root. */
GString *json_finish(json_object *root, int flags);

#define JSON_FOR_PEOPLE (JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED)

#endif
