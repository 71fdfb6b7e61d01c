/* Every occasion on which the profile is written. All are async-signal-safe but ending_cleanup. */
#ifndef GMON2_ENDING_H
#define GMON2_ENDING_H

#include <stdbool.h>
#include <stdint.h>

/* From the library's constructor. */
void ending_prepare(void);

/* gcrt1.o is about to call atexit(_mcleanup). */
void ending_note_gcrt1(void);

void ending_cleanup(uintptr_t caller);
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
