/* Every occasion on which the profile is written. All are async-signal-safe but ending_cleanup. */
#ifndef GMON2_ENDING_H
#define GMON2_ENDING_H

#include <stdbool.h>

/* From the library's constructor, which runs after gcrt1.o has called atexit. */
void ending_prepare(void);

void ending_cleanup(void);
void ending_by_signal(void);
void ending_at_once(void); /* _exit and its kin */

/* Recording goes on, since exec may fail. */
void ending_before_exec(void);

int ending_dump(const char *path);
void ending_dump_if_due(void);

/* Around the destructors that __cxa_finalize runs. */
void ending_note_finalizing(bool begins);

void ending_after_fork(void);

#endif
