/* What recording a whole run and recording a window have in common. */
#ifndef COMMANDS_RECORD_STEPS_H
#define COMMANDS_RECORD_STEPS_H

#include "commands/run_settings.h"
#include "support/child.h"
#include "symbols/symbolizer.h"
#include "window/window.h"

struct record_request {
    char *output, **program, *calls;
    struct counting *counting;
    gboolean quiet, no_wait, wall;
    pid_t running; /* in place of a program */
    struct window_plan plan;
    bool awaits_start;
    bool may_share_output; /* with other ranks */
    unsigned rank;
};

struct child record_start_program(const struct record_request *request,
                                  const struct setting_values *run);

/* Returns NULL if it cannot be written. */
struct symbolizer *record_save(const struct record_request *request, struct profile *profile,
                               GError **error);

void record_tell_result(const struct record_request *request, struct symbolizer *symbolizer);

#endif
