/* Colour on a terminal. */
#ifndef SUPPORT_COLOUR_H
#define SUPPORT_COLOUR_H

#include <glib.h>
#include <stdbool.h>

enum colour { PLAIN, BOLD, FAINT, RED, YELLOW, GREEN };

/* As in --color=WHEN. The list ends with NULL. */
enum colouring { COLOUR_AUTO, COLOUR_ALWAYS, COLOUR_NEVER };
extern const char *const COLOURING_NAMES[];

/* For stdout. Until this is called, there is no colour. */
void colour_choose(enum colouring colouring);

void append_coloured(GString *out, enum colour colour, const char *text);

/* Draws the eye to a large share. */
enum colour colour_of_share(double part, double whole);

#endif
