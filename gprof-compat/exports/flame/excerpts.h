/* The source that goes into the page: the sampled functions, not their whole files. */
#ifndef EXPORTS_FLAME_EXCERPTS_H
#define EXPORTS_FLAME_EXCERPTS_H

#include <json.h>

#include "exports/flame/tables.h"

/* A SourceFile of script/profile.js for each of the files. With no sources, they have no text. */
json_object *excerpts_as_json(const struct page_tables *tables, struct sources *sources);

#endif
