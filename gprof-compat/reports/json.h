/* A profile's values as json-c objects. */
#ifndef REPORTS_JSON_H
#define REPORTS_JSON_H

#include <json.h>

#include "model/profile.h"

/* Any bytes; NULL gives null. */
json_object *json_text(const char *text);

/* Seconds or a number of events. */
json_object *json_amount(const struct profile *profile, uint64_t amount);
json_object *json_unit(const struct profile *profile);

/* Frees root. */
GString *json_finish(json_object *root, int flags);

#define JSON_FOR_PEOPLE (JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED)

#endif
