/* The functions that programs call: glibc's, and those of gmon2.h. */
#include "gmon2.h"
#include "os/process.h"
#include "process/ending.h"
#include "process/exit_order.h"
#include "process/profile_lock.h"
#include "process/standby.h"
#include "process/startup.h"
#include "process/thread.h"
#include "process/window.h"
#include "record/region.h"
#include "sample/switched_time.h"
#include "snapshot/window_counts.h"
#include "trace/probes.h"

EXPORTED void monstartup(unsigned long low, unsigned long high)
{
    runtime_start(low, high);
}

EXPORTED void moncontrol(int mode)
{
    if (mode && is_on_standby)
        standby_end();
    if (mode && runtime_state() == RUNTIME_DORMANT)
        runtime_wake(true);
    if (mode && gate_is_lent)
        windows_return_gate();
    switched_time_before_switch();
    state_switch(mode != 0);
    PROBE(control, mode);
}

EXPORTED void _mcleanup(void)
{
    exit_order_take_mcleanup(RETURN_ADDRESS);
}

/* If one of these were missing, a static link would pull in glibc's runtime as well. */
EXPORTED void __monstartup(unsigned long low, unsigned long high)
{
    exit_order_note_gcrt1();
    runtime_start(low, high);
}

EXPORTED extern __typeof__(moncontrol) __moncontrol __attribute__((alias("moncontrol")));

EXPORTED void gmon2_thread_control(int mode)
{
    if (mode && !this_recorder && runtime_is_present())
        thread_adopt();
    switched_time_before_switch();
    recorder_pause(!mode);
    PROBE(thread_control, mode);
}

EXPORTED int gmon2_dump(const char *path)
{
    return ending_dump(path);
}

EXPORTED void gmon2_reset(void)
{
    if (runtime_state() != RUNTIME_RUNNING || !in_owner_process())
        return;
    lock_take(&profile_lock);
    window_counts_gather();
    snapshot_reset();
    lock_release(&profile_lock);
}

/* Only the full profile and windows have regions. Those that a window leaves open must still end in
 * step. */
static bool labels_regions(void)
{
    if (!this_recorder)
        return wants_details() && thread_adopt();
    return wants_details() || this_recorder->current->region || this_recorder->unlabelled_regions;
}

EXPORTED void gmon2_region_begin(const char *name)
{
    if (labels_regions())
        region_begin(this_recorder, wants_details() ? name : NULL);
    PROBE(region_begin, name);
}

EXPORTED void gmon2_region_end(void)
{
    if (labels_regions())
        region_end(this_recorder);
    PROBE(region_end);
}
