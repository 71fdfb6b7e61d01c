/* Names of threads and regions, each stored once for the life of the process. */
#ifndef GMON2_LABEL_H
#define GMON2_LABEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LABEL_MAX_LENGTH = 255 };

struct label {
    const struct label *outer; /* the region around a region */
    unsigned depth;            /* 1 with none around it */
    char name[];
};

/* Only the first LABEL_MAX_LENGTH bytes of a name count. */
uint64_t label_hash(const char *name);
bool label_has_name(const struct label *label, const char *name);

/* NULL if memory has run out. */
const struct label *label_get(const struct label *outer, const char *name);

void labels_after_fork(void);

#endif
