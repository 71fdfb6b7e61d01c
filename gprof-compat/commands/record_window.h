/* `record` with --pid, --delay or --duration. Each gives the exit status. */
#ifndef COMMANDS_RECORD_WINDOW_H
#define COMMANDS_RECORD_WINDOW_H

#include "commands/record_steps.h"

int record_window_of_running(const struct record_request *request);
int record_window_of_program(const struct record_request *request, struct setting_values run);

#endif
