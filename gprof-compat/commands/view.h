/* The options that report, annotate and diff share. */
#ifndef COMMANDS_VIEW_H
#define COMMANDS_VIEW_H

#include "commands/options.h"
#include "symbols/symbolizer.h"

struct view_options {
    char *match, *focus, *ignore, *colour;
    gboolean with_inlined, full_names, json;
};

static inline bool narrows_stacks(const struct view_options *options)
{
    return options->focus || options->ignore;
}

#define OPTION_MATCH(view)                                                                         \
    OPTION_TEXT("match", 'm', &(view)->match, "PATTERN", "Show only these functions' rows")
#define OPTION_INLINE(view)                                                                        \
    OPTION_FLAG("inline", 'i', &(view)->with_inlined, "Give inlined functions their own rows")
#define OPTIONS_OF_VIEW(view)                                                                      \
    OPTION_TEXT("focus", 0, &(view)->focus, "PATTERN", "Only stacks with such a function"),        \
        OPTION_TEXT("ignore", 0, &(view)->ignore, "PATTERN", "Only stacks without one"),           \
        OPTION_FLAG("full-names", 0, &(view)->full_names, "Shorten no name or path"),              \
        OPTION_TEXT("color", 0, &(view)->colour, "WHEN", "auto (default), always or never"),       \
        OPTION_FLAG("json", 0, &(view)->json, "Print JSON")

#define PATTERN_DETAILS                                                                            \
    "A PATTERN is a function's name or its end (vector::push_back), a source file,\n"              \
    "or else a regular expression."

/* Sets of functions; NULL where there is no such option. */
struct view {
    GHashTable *matched, *focus;
};

/* Chooses the colours, and narrows the stacks of `count` profiles. A pattern has to fit a function
 * in one of them. */
struct view apply_view(const struct view_options *options, struct symbolizer *const *symbolizers,
                       size_t count);

#endif
