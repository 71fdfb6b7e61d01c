/* Whether a binary is the one that was profiled. */
#ifndef SYMBOLS_MATCHING_H
#define SYMBOLS_MATCHING_H

#include "symbols/binary.h"

/* A gmon file has no build ID, so this looks for addresses that make no sense in the binary. */
bool gmon_matches_binary(const struct profile *profile, struct binary *binary, GError **error);

/* A true one, not a hash of the layout. */
bool has_build_id(const struct mapping *mapping);

/* As far as the build ID or the layout can tell. */
bool binary_is_build_of(const struct binary *binary, const struct mapping *mapping);

/* Warns of a binary that is newer than the profile, or that a gmon file's stamp is not of. */
void note_if_rebuilt(const struct profile *profile, const struct binary *binary);

#endif
