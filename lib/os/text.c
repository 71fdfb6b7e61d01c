#include "text.h"

#include <limits.h>
#include <string.h>

struct text text_begin(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct text){.chars = buffer, .capacity = capacity};
}

void text_add_span(struct text *text, const char *chars, size_t length)
{
    size_t room = text->capacity - text->length - 1;
    if (length > room) {
        length = room;
        text->overflowed = true;
    }
    memcpy(text->chars + text->length, chars, length);
    text->length += length;
    text->chars[text->length] = '\0';
}

void text_add(struct text *text, const char *string)
{
    text_add_span(text, string, strlen(string));
}

void text_add_directory_of(struct text *text, const char *path)
{
    text_add_span(text, path, base_name(path) - path);
}

void text_add_digits(struct text *text, uint64_t number, unsigned base, unsigned least_digits)
{
    char digits[20];
    size_t count = 0;
    for (; number || count < least_digits; number /= base)
        digits[sizeof digits - ++count] = "0123456789abcdef"[number % base];
    text_add_span(text, digits + sizeof digits - count, count);
}

const char *after_prefix(const char *string, const char *prefix)
{
    for (; *prefix; prefix++, string++)
        if (*string != *prefix)
            return NULL;
    return string;
}

const char *base_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

const char *after_first(const char *string, const char *wanted)
{
    for (; string && *string; string++)
        if (after_prefix(string, wanted))
            return after_prefix(string, wanted);
    return NULL;
}

static unsigned digit_value(char character)
{
    if (character >= '0' && character <= '9')
        return character - '0';
    return character >= 'a' && character <= 'f' ? character - 'a' + 10U : UINT_MAX;
}

uint64_t take_number(const char **next, unsigned base)
{
    uint64_t number = 0;
    for (; digit_value(**next) < base; ++*next)
        number = number * base + digit_value(**next);
    return number;
}
