#ifndef GMON2_PROCESS_STATUS_H
#define GMON2_PROCESS_STATUS_H

/* The number after a name in /proc/self/status, such as "\nThreads:\t"; 0 if it is not there. Calls
 * must not overlap. */
unsigned process_status_number(const char *name);

#endif
