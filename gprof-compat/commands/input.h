/* Turns a command's operands into a profile. Any failure is fatal. */
#ifndef COMMANDS_INPUT_H
#define COMMANDS_INPUT_H

#include "model/waits.h"
#include "symbols/symbolizer.h"

struct input_options {
    char **programs;
    char *thread, *region;
    gboolean wall;                        /* running plus waiting is the measure */
    char **only_waits, **without_waits;   /* lists of reasons; either implies wall */
    bool keeps_waits_apart;               /* the caller applies those three itself */
    bool ignores_callers, ignores_stacks; /* which spares reading the code for tail calls */
    bool is_for_other_tool;               /* which knows only real functions */
};

struct input {
    struct symbolizer *symbolizer;
    uint64_t unselected; /* the time outside the thread, region and reasons */
};

#define INPUT_DETAILS                                                                              \
    "FILE is a full profile (default: gmon2.pb) or, with --exe, a gmon file (default:\n"           \
    "gmon.out). Several files are summed, and - is stdin."

/* The sum of files, which end with NULL. */
struct profile *load_profile(char *const *files);

char **files_or_default(char **files, const struct input_options *options);

/* Corrects what has been read, by what only the binaries can tell. */
void correct_profile(struct symbolizer *symbolizer, const struct input_options *options);

/* With no files, it takes the default one. */
struct input load_input(char **files, const struct input_options *options);

bool input_wants_wall(const struct input_options *options);
wait_reasons input_reasons_left_out(const struct input_options *options);

/* Applies the options' measure and selection. Adds the time that is left out to *unselected. */
bool narrow_profile(struct profile *profile, const struct input_options *options,
                    uint64_t *unselected, GError **error);

void require_full_profile(const struct profile *profile, const char *for_what);
void require_same_event(const struct profile *old, const char *old_file, const struct profile *new,
                        const char *new_file);

#endif
