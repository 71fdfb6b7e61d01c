/* Users' text, made safe to show. Every result is the caller's to free. */
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Valid UTF-8 on one line, with no control characters. */
char *text_printable(const char *text);

/* Valid UTF-8 as a full profile holds it: any other byte is written as in a URL, such as %E9. */
char *text_escape_bytes(const char *text);
/* Leaves alone what that function cannot have written. */
char *text_unescape_bytes(const char *text);

/* These take printable text, and count terminal columns. */
size_t text_width(const char *text);
/* Leaves out the start of text that is too wide: names and paths differ most at their end. */
char *text_fit(const char *text, size_t width);
/* Keeps the start instead, which is what tells libraries apart. */
char *text_fit_start(const char *text, size_t width);

/* Moves past the words and the number after them, if they come next. */
bool text_take_number(const char **text, const char *words, int64_t *number);

/* In lower case, as a build ID is written. */
char *text_hex(const void *bytes, size_t size);

#endif
