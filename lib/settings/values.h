/* Parses values as users type them: in any letter case, with white space around. A parser that
 * returns false has left its result alone. */
#ifndef GMON2_VALUES_H
#define GMON2_VALUES_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct value {
    const char *chars;
    size_t length;
};

/* Without the white space around it; empty for NULL. */
struct value value_of(const char *string);

bool value_is(struct value value, const char *word);

/* Gives the index in a list that ends with NULL. */
bool parse_choice(struct value value, const char *const *words, int *index);
bool parse_switch(struct value value, bool *on);
bool parse_number(struct value value, unsigned least, unsigned most, unsigned *number);
bool parse_seconds(struct value value, uint64_t *nanoseconds);
bool parse_signal(struct value value, int *number);
bool parse_path(struct value value, char (*path)[PATH_MAX]);

#endif
