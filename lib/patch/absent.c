/* What the rest of the runtime calls, for ports that patch no code. */
#include "code.h"
#include "hook_switch.h"
#include "patcher.h"
#include "permission.h"
#include "plans.h"
#include "sandbox.h"
#include "taps.h"

void sandbox_prepare(void)
{
}

void sandbox_tell_before_filter(void (*listener)(void))
{
    (void)listener;
}

bool hooks_switch_off(const struct image *image)
{
    (void)image;
    return false;
}

void hooks_forget_library(uintptr_t address)
{
    (void)address;
}

const char *hooks_switch_for_now(bool on)
{
    (void)on;
    return NULL;
}

const char *hooks_switch_on(void)
{
    return NULL;
}

size_t hooks_switched_off(void)
{
    return 0;
}

void patch_permission_prepare(void)
{
}

const char *patch_refusal(void)
{
    return "only x86-64 code is patched";
}

void code_after_fork(void)
{
}

void patcher_note_missed_arc(uintptr_t caller, uintptr_t callee)
{
    (void)caller, (void)callee;
}

void patcher_pause(void)
{
}

void patcher_resume(void)
{
}

void patcher_after_fork(void)
{
}

unsigned patcher_site_count(void)
{
    return 0;
}

const char *patcher_why_none(void)
{
    return patch_refusal();
}

void plans_prepare(void)
{
}

const struct unplanned_image *unplanned_images(void)
{
    return NULL;
}

uint64_t callee_behind_exit(uint64_t callee)
{
    return callee;
}

void taps_begin_unload(uintptr_t address, pid_t thread_id)
{
    (void)address, (void)thread_id;
}

void taps_end_unload(pid_t thread_id)
{
    (void)thread_id;
}
