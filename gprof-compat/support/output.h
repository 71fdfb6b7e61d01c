/* Where results go. The path "-" is stdout. */
#ifndef SUPPORT_OUTPUT_H
#define SUPPORT_OUTPUT_H

#include <glib.h>
#include <stdbool.h>

/* An ordinary file is replaced whole or not at all. */
bool output_write(const char *path, const GString *contents, GError **error);

/* The same, but a failure is fatal. Frees contents. */
void output_deliver(const char *path, GString *contents);

/* Fails now, not after long work, if path cannot take the result. */
void output_check(const char *path, bool binary);

/* Fails if path is the same file as input. */
void output_check_spares(const char *path, const char *input);

#endif
