/* Builds strings in a fixed buffer, without stdio. */
#ifndef GMON2_TEXT_H
#define GMON2_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct text {
    char *chars; /* always terminated */
    size_t length, capacity;
    bool overflowed;
};

#define TEXT_IN(buffer) text_begin(buffer, sizeof(buffer))

struct text text_begin(char *buffer, size_t capacity);
void text_add_span(struct text *text, const char *chars, size_t length);
void text_add(struct text *text, const char *string);
void text_add_digits(struct text *text, uint64_t number, unsigned base, unsigned least_digits);

/* The path up to and including its last slash; nothing if it has none. */
void text_add_directory_of(struct text *text, const char *path);

static inline void text_add_number(struct text *text, uint64_t number)
{
    text_add_digits(text, number, 10, 1);
}

/* What follows the prefix, or NULL if the string does not start with it. */
const char *after_prefix(const char *string, const char *prefix);

/* What follows the first occurrence, or NULL. The string may be NULL. */
const char *after_first(const char *string, const char *wanted);

/* What follows the last slash. */
const char *base_name(const char *path);

/* Reads the digits at *next, in base 10 or lower-case 16, and moves past them. 0 if there are none.
 */
uint64_t take_number(const char **next, unsigned base);

#endif
