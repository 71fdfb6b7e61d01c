#include "values.h"

#include "os/compiler.h"
#include "os/signal_set.h"

#include <string.h>

static bool is_space(char character)
{
    return character == ' ' || (character >= '\t' && character <= '\r');
}

struct value value_of(const char *string)
{
    struct value value = {string ? string : "", 0};
    while (is_space(*value.chars))
        value.chars++;
    value.length = strlen(value.chars);
    while (value.length && is_space(value.chars[value.length - 1]))
        value.length--;
    return value;
}

static int plain_form(char character)
{
    if (character == '_')
        return '-';
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

/* Removes the word, given in lower case, from the start of the value. */
static bool take(struct value *value, const char *word)
{
    size_t length = strlen(word);
    if (length > value->length)
        return false;
    for (size_t i = 0; i < length; i++)
        if (plain_form(value->chars[i]) != word[i])
            return false;
    value->chars += length;
    value->length -= length;
    return true;
}

static bool take_digit(struct value *value, unsigned *digit)
{
    if (!value->length || *value->chars < '0' || *value->chars > '9')
        return false;
    *digit = *value->chars++ - '0';
    value->length--;
    return true;
}

bool value_is(struct value value, const char *word)
{
    return take(&value, word) && !value.length;
}

bool parse_choice(struct value value, const char *const *words, int *index)
{
    for (int i = 0; words[i]; i++)
        if (value_is(value, words[i])) {
            *index = i;
            return true;
        }
    return false;
}

bool parse_switch(struct value value, bool *on)
{
    static const char *const off_then_on[] = {"0",   "1",     "off",  "on", "no",
                                              "yes", "false", "true", NULL};
    int index;
    if (!parse_choice(value, off_then_on, &index))
        return false;
    *on = index % 2;
    return true;
}

bool parse_number(struct value value, unsigned least, unsigned most, unsigned *number)
{
    if (!value.length)
        return false;
    uint64_t sum = 0;
    for (unsigned digit; sum <= most && take_digit(&value, &digit);)
        sum = sum * 10 + digit;
    if (value.length || sum < least || sum > most)
        return false;
    *number = sum;
    return true;
}

bool parse_seconds(struct value value, uint64_t *nanoseconds)
{
    const uint64_t least = NANOSECONDS_PER_SECOND / 1000, most = NANOSECONDS_PER_SECOND * 1000000;
    uint64_t sum = 0;
    unsigned digit;
    while (sum <= most && take_digit(&value, &digit))
        sum = sum * 10 + digit * NANOSECONDS_PER_SECOND;
    if (take(&value, "."))
        for (uint64_t unit = NANOSECONDS_PER_SECOND / 10; take_digit(&value, &digit); unit /= 10)
            sum += digit * unit;
    take(&value, "s");
    if (value.length || sum < least || sum > most)
        return false;
    *nanoseconds = sum;
    return true;
}

static bool parse_real_time_signal(struct value value, unsigned *number)
{
    unsigned lowest = SIGRTMIN, highest = SIGRTMAX, offset = 0;
    bool upward = take(&value, "rtmin");
    if (!upward && !take(&value, "rtmax"))
        return parse_number(value, lowest, highest, number);
    if (value.length &&
        !(take(&value, upward ? "+" : "-") && parse_number(value, 0, highest - lowest, &offset)))
        return false;
    *number = upward ? lowest + offset : highest - offset;
    return true;
}

bool parse_signal(struct value value, int *number)
{
    /* The others cannot be caught, report faults, or do something even when they are caught. */
    static const struct {
        char name[7];
        unsigned char number;
    } usable[] = {
        {"urg", SIGURG},   {"winch", SIGWINCH}, {"prof", SIGPROF}, {"vtalrm", SIGVTALRM},
        {"alrm", SIGALRM}, {"usr1", SIGUSR1},   {"usr2", SIGUSR2}, {"hup", SIGHUP},
        {"int", SIGINT},   {"quit", SIGQUIT},   {"term", SIGTERM}, {"io", SIGIO},
        {"pwr", SIGPWR},   {"xcpu", SIGXCPU},
    };
    unsigned found = 0;
    take(&value, "sig");
    for (size_t i = 0; i < LENGTH_OF(usable); i++)
        if (value_is(value, usable[i].name) ||
            parse_number(value, usable[i].number, usable[i].number, &found))
            found = usable[i].number;
    if (!found && !parse_real_time_signal(value, &found))
        return false;
    *number = found;
    return true;
}

static bool is_placeholder(char letter)
{
    return letter == 'p' || letter == 'e' || letter == 'h' || letter == 'r' || letter == 't' ||
           letter == '%';
}

bool parse_path(struct value value, char (*path)[PATH_MAX])
{
    if (value.length >= sizeof *path)
        return false;
    for (size_t i = 0; i < value.length; i++)
        if (value.chars[i] == '%' && (++i == value.length || !is_placeholder(value.chars[i])))
            return false;
    memcpy(*path, value.chars, value.length);
    (*path)[value.length] = '\0';
    return true;
}
