/* Finds the binary behind each mapping of a profile, and judges what can be said without it. */
#ifndef SYMBOLS_MODULES_H
#define SYMBOLS_MODULES_H

#include "symbols/binary.h"

/* programs: the binary of a gmon profile; or, for a full one, binaries to use in place of those it
 * names, and directories to find them in. It ends with NULL. A program that does not belong to the
 * profile is fatal. */
struct modules *modules_new(const struct profile *profile, char *const *programs);

/* For `record`: see binary_search_use_copies. */
void modules_use_copies(struct modules *modules, const char *drop_box);

/* The mapping that the first of programs stands for, or else the profile's executable. */
const struct mapping *modules_program(const struct modules *modules);

/* "[unknown]" for no mapping. */
const char *modules_name(const struct modules *modules, const struct mapping *mapping);

/* NULL if there is none that can be used. */
struct binary *modules_binary(struct modules *modules, const struct mapping *mapping);

/* The link-time address; 0 if it is unknown. */
uint64_t modules_address(struct modules *modules, const struct location *location);

/* DETAIL_ADDRESSES also stands for lines. DETAIL_LOSSES is only what storing names comes too late
 * for. */
enum detail { DETAIL_LOSSES, DETAIL_FUNCTIONS, DETAIL_ADDRESSES };

/* Tells of binaries that are missing, rebuilt or stripped, and of what that costs. */
void modules_require(struct modules *modules, enum detail detail);

#endif
