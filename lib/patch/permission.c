#include "permission.h"

#include "os/compiler.h"
#include "os/environment.h"
#include "os/kernel.h"
#include "os/process_status.h"
#include "planner.h"
#include "settings/settings.h"

#include <sys/auxv.h>

static const char own_filter[] = "the program has set a seccomp filter";
static const char *standing_refusal = "the runtime has not started";
static const char *_Atomic last_refusal;
static const char traced[] = "a debugger or tracer is attached";

/* GMON2_PATCH=on, or the planner, has vouched for the filter that the process started under. */
static bool accepts_first_filter;

static bool all_threads_are_filtered;
static THREAD_LOCAL bool this_thread_is_filtered;

static bool is_traced(void)
{
    return process_status_number("\nTracerPid:\t") != 0;
}

static const char *refusal_at_start(void)
{
    if (settings.patch == PATCH_OFF)
        return "GMON2_PATCH is off";
    if (getauxval(AT_SECURE))
        return "the program has raised privileges";
    /* It would go on running its translation of the old code. */
    if (environment_shows_valgrind())
        return "the program runs under valgrind";
    long mode = kernel_seccomp_mode();
    if (settings.patch == PATCH_ON) {
        accepts_first_filter = mode != 0;
        return NULL;
    }
    accepts_first_filter =
        mode > 0 && planner_harmless_filters() &&
        planner_harmless_filters() == process_status_number("\nSeccomp_filters:\t");
    if (mode > 0 && !accepts_first_filter)
        return "the program was started under a seccomp filter";
    if (mode < 0)
        return "the system does not say whether a seccomp filter is set, as under an emulator";
    return is_traced() ? traced : NULL;
}

void patch_permission_prepare(void)
{
    planner_prepare();
    last_refusal = standing_refusal = refusal_at_start();
}

const char *patch_refusal(void)
{
    return last_refusal;
}

void patch_look_for_debugger(void)
{
    if (is_traced())
        last_refusal = traced;
}

void patch_note_refusal(const char *reason)
{
    last_refusal = reason;
}

void patch_note_filter(bool on_all_threads)
{
    if (!standing_refusal)
        last_refusal = own_filter;
    this_thread_is_filtered = true;
    /* On top of another filter, the kernel cannot be asked which threads inherit this one. */
    all_threads_are_filtered |= on_all_threads || accepts_first_filter;
}

bool patch_is_permitted(void)
{
    if (standing_refusal)
        return false;
    /* What was noted comes first, since the filter may forbid the question too. */
    if (!all_threads_are_filtered && !this_thread_is_filtered &&
        (accepts_first_filter || kernel_seccomp_mode() == 0))
        return true;
    last_refusal = own_filter;
    return false;
}
