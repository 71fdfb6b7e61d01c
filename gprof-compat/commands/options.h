/* The command line. A mistake in it is fatal. */
#ifndef COMMANDS_OPTIONS_H
#define COMMANDS_OPTIONS_H

#include <glib.h>
#include <stdbool.h>

enum option_kind { TAKES_NOTHING, TAKES_TEXT, TAKES_LIST, MAY_TAKE_TEXT };

/* A command's rows end with {0}. A letter of 0 means that there is only the long form. */
struct option_row {
    const char *name;
    char letter;
    enum option_kind kind;
    union {
        gboolean *flag;
        char **text;  /* the last one given */
        char ***list; /* all that were given, and then NULL */
    };
    const char *placeholder, *help;
};

#define OPTION_FLAG(name, letter, variable, help)                                                  \
    {                                                                                              \
        name, letter, TAKES_NOTHING, {.flag = (variable)}, NULL, help                              \
    }
#define OPTION_TEXT(name, letter, variable, placeholder, help)                                     \
    {                                                                                              \
        name, letter, TAKES_TEXT, {.text = (variable)}, placeholder, help                          \
    }
#define OPTION_LIST(name, letter, variable, placeholder, help)                                     \
    {                                                                                              \
        name, letter, TAKES_LIST, {.list = (variable)}, placeholder, help                          \
    }
/* --name[=VALUE]. The variable stays NULL without the option, and is "" without the value. */
#define OPTION_OPTIONAL_TEXT(name, letter, variable, placeholder, help)                            \
    {                                                                                              \
        name, letter, MAY_TAKE_TEXT, {.text = (variable)}, placeholder, help                       \
    }

struct usage {
    const char *operands, *summary, *details;
    const struct option_row *options;
    struct input_options *input; /* if the command takes --exe, --thread and --region */
    bool runs_a_program;         /* options end at the first operand */
};

/* Returns the operands, which end with NULL. */
char **parse_options(char **words, const struct usage *usage);

/* The place of value among choices, which end with NULL; 0 if value is NULL. */
unsigned parse_option_choice(const char *option, const char *value, const char *const *choices);

#define OPTION_LIMIT(variable)                                                                     \
    OPTION_TEXT("limit", 'n', variable, "N", "Show N rows; 0 for all (default: 30 on a terminal)")

/* In microseconds; 0 if value is NULL. */
gint64 parse_option_seconds(const char *option, const char *value, bool may_be_zero);

size_t parse_limit(const char *value, bool for_people);

/* Such as "5" or "0.5%". */
double parse_percent(const char *option, const char *value);

#endif
