/* Looks for the binary of a mapping: in the directories that the user gave, at the path that it
 * had, and by its build ID. */
#ifndef SYMBOLS_BINARY_SEARCH_H
#define SYMBOLS_BINARY_SEARCH_H

#include "symbols/binary.h"

struct binary_search *binary_search_new(const struct profile *profile);

/* A file that every later search tries by its build ID. It keeps the string. */
void binary_search_offer(char *path);

/* With all that lies below it. */
void binary_search_add_directory(struct binary_search *search, const char *directory);

/* Where processes have left copies of binaries that were deleted while they ran. */
void binary_search_use_copies(struct binary_search *search, const char *drop_box);

/* The error says what is wrong with the file at the mapping's own path. */
struct binary *binary_search_find(struct binary_search *search, const struct mapping *mapping,
                                  GError **error);

#endif
