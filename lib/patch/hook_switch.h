/* Makes the calls of the hook no-ops for standby, and calls again. The caller holds one lock for
 * all of these. */
#ifndef GMON2_PATCH_HOOK_SWITCH_H
#define GMON2_PATCH_HOOK_SWITCH_H

#include "os/loader.h"

/* For an image that has just been loaded. Calls that are not found stay as they are. Returns
 * whether it has changed any. */
bool hooks_switch_off(const struct image *image);

/* The library that holds the address may be unmapped from now on. */
void hooks_forget_library(uintptr_t address);

/* Returns NULL once every thread sees all the calls again, or else the reason why not. */
const char *hooks_switch_on(void);

/* The same, or its reverse. The sites are kept, so that they can be switched again. */
const char *hooks_switch_for_now(bool on);

/* How many calls have been made no-ops so far. */
size_t hooks_switched_off(void);

#endif
