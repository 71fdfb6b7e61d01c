/* What record could not collect of a run, and why. `status` is the program's, as from wait. */
#ifndef COMMANDS_MISSING_H
#define COMMANDS_MISSING_H

#include "model/profile.h"

/* Of the children that have been waited for. */
double cpu_seconds_of_children(void);

/* Says why no process wrote a profile. With awaits_start, the settings kept recording off at first.
 */
void explain_absence(const char *program, int status, bool awaits_start);

/* Brings the summary's total up to the run's CPU time. Warns if more is missing than the loading
 * and ending of the processes explains, with `start_up_seconds` of further work at their starts. */
void account_for_missing(struct profile *profile, size_t processes, double cpu_seconds,
                         double start_up_seconds, int status);

/* The same for a window, in which the kernel counted at least `cpu_seconds`. */
void account_for_missing_in_window(struct profile *profile, size_t processes, double cpu_seconds,
                                   double start_up_seconds);

#endif
