/* GMON2_START=standby: until the first moncontrol(1), no hook is called and no thread is sampled.
 */
#ifndef GMON2_STANDBY_H
#define GMON2_STANDBY_H

#include "os/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* Changes under the profile lock, which also guards the hooks' switch. */
extern HIDDEN _Atomic bool is_on_standby;

/* Once at start-up, with the runtime dormant. A library that is loaded later may need it woken. */
void standby_prepare(void (*wake)(bool record));

/* Whether the program has -pg code, whose first hook would have started the runtime, and no start
 * file that will. */
bool standby_hides_the_start(void);

/* When it returns, every thread calls the hooks again. Async-signal-safe. */
void standby_end(void);

/* For the time of a window, with the profile lock held. The program stays on standby, as far as it
 * can tell. Each does nothing a second time. */
void standby_suspend(void);
void standby_resume(void);

/* From __cxa_finalize. */
void standby_note_finalized(uintptr_t library);

#endif
