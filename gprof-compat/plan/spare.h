/* Finds a register that a stub may count in without saving it. The ABI cannot name one: a caller
 * that knows its callee keeps values in any register which that leaves alone. */
#ifndef PLAN_SPARE_H
#define PLAN_SPARE_H

#include "plan/survey.h"

/* One that every path from the routine's start overwrites before any use, or else NO_SPARE. */
uint8_t spare_register(const struct survey *survey, const struct routine *routine);

#endif
