/* Pairs the functions that share a name and a source file, and differ only in a number that the
 * compiler gave them. One more lambda renumbers all that follow it. */
#ifndef COMPARISON_VERSIONS_H
#define COMPARISON_VERSIONS_H

#include "comparison/pairing.h"

/* A function and its clones, in one profile. */
struct version {
    const char *symbol; /* interned */
    GPtrArray *functions;
    uint64_t calls, total;
    struct version *partner;
};

/* Sets the partners of two arrays of struct version. */
void pair_versions(GPtrArray *const versions[2], bool is_same_build);

#endif
