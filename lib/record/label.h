/* Names of threads and regions, each stored once for the life of the process. */
#ifndef GMON2_LABEL_H
#define GMON2_LABEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LABEL_MAX_LENGTH = 255 };

/* A deeper region counts as part of the one around it. */
enum { REGION_MAX_DEPTH = 64 };

struct label {
    const char *name;
    const struct label *outer; /* the region around a region */
    unsigned depth;            /* 1 with none around it */
    bool is_other;             /* stands for all names past a limit */
};

/* The one for threads, and for regions with none around them. */
extern const struct label other_label;

/* Only the first LABEL_MAX_LENGTH bytes of a name count. */
uint64_t label_hash(const char *name);
bool label_has_name(const struct label *label, const char *name);

/* Past its limit, a new name gets a label that is_other. NULL if memory has run out. */
const struct label *label_of_region(const struct label *outer, const char *name);
const struct label *label_of_thread(const char *name);

const struct label *label_of_other_regions(const struct label *outer);

void labels_after_fork(void);

#endif
