/* Gets the runtime into a program that was not linked with it. */
#ifndef COMMANDS_PRELOAD_H
#define COMMANDS_PRELOAD_H

#include "commands/run_settings.h"

/* By the command's own path, so that an installation can be moved. The caller frees it. */
char *find_runtime(void);

/* This process's environment, set so that every process writes a full profile into directory. */
char **preload_environment(const struct setting_values *run, const char *directory);

/* Why the loader will not preload into a program, and what to do; NULL if nothing is in the way. */
const char *preload_obstacle(const char *program);

#endif
