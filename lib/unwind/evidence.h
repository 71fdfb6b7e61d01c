/* What speaks for and against a guessed caller. Unused stack holds the return addresses of calls
 * that are over, and those follow a call too. */
#ifndef GMON2_UNWIND_EVIDENCE_H
#define GMON2_UNWIND_EVIDENCE_H

#include "frame.h"

/* Whether the caller's call names code that runs on to the callee's PC. False if that is unknown.
 */
bool call_enters(const struct frame *caller, const struct frame *callee,
                 struct checked_memory *memory);

/* Whether a nearer caller may have left its return address between the two frames. */
bool may_skip_a_caller(const struct frame *caller, const struct frame *callee,
                       struct checked_memory *memory);

#endif
