/* `record --calls`. All but the first take NULL, for a run without that option. */
#ifndef COMMANDS_COUNTING_H
#define COMMANDS_COUNTING_H

#include "model/profile.h"

#define OPTION_CALLS(variable)                                                                     \
    OPTION_OPTIONAL_TEXT("calls", 0, variable, "PATTERNS",                                         \
                         "Count PROG's calls with no rebuild, and those of matching libraries")

/* Plans for the program. Returns NULL if the option is NULL. */
struct counting *counting_new(const char *option, const char *program);

char **counting_environment(const struct counting *counting, char **environment);

/* Once the program has been started, and when it has ended. */
void counting_start(struct counting *counting);
void counting_stop(struct counting *counting);

/* At most how long the processes took to change their code, which most do before they record. */
double counting_start_up_seconds(const struct counting *counting);

/* Marks what was not counted, and says so. Before names are stored. */
void counting_add_to(struct counting *counting, struct profile *profile, bool quiet);

#endif
