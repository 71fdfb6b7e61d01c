/* Windows: stretches of time that `gmon2 record` has recorded apart from the process's own profile.
 * All of it is async-signal-safe. */
#ifndef GMON2_WINDOW_H
#define GMON2_WINDOW_H

#include "os/compiler.h"

#include <signal.h>
#include <stdbool.h>

/* Whether some window is ahead or open. */
extern HIDDEN _Atomic bool follows_windows;

/* Once, at the end of start-up. */
void windows_prepare(void);

/* For the carrier's handler. Returns false if the signal is no knock. */
bool windows_take_knock(const siginfo_t *info);

/* For a signal that sigwait or its kin has taken. If it is a knock, sends it on to the handler. */
bool windows_reclaim_knock(const siginfo_t *info);

/* After a sample: opens and closes windows as their boxes say. It never waits. */
void windows_follow(void);

/* For moncontrol(1), while the gate is lent. */
void windows_return_gate(void);

/* Both hand in what each window has. The second leaves them open, in case the exec fails. */
void windows_end_with_process(void);
void windows_before_exec(void);
void windows_after_failed_exec(void);

void windows_after_fork(void);

#endif
