#include "startup.h"

#include "binding.h"
#include "damage.h"
#include "dispatch.h"
#include "exit_order.h"
#include "fork.h"
#include "os/cheap_clock.h"
#include "os/libc.h"
#include "os/message.h"
#include "os/paths.h"
#include "os/process.h"
#include "patch/permission.h"
#include "patch/plans.h"
#include "patch/sandbox.h"
#include "profile_lock.h"
#include "readiness.h"
#include "snapshot/module_files.h"
#include "snapshot/window_counts.h"
#include "standby.h"
#include "thread.h"
#include "trace/fuzzer.h"
#include "trace/next_tracer.h"
#include "window.h"
#include "write/names.h"
#include "write/profile.h"

#include <unistd.h>

/* monstartup was called before libc could be. */
static bool start_is_due;

static void prepare(void)
{
    loader_prepare();
    libc_prepare();
    sandbox_prepare();
    messages_prepare();
    next_tracer_prepare();
    if (!runtime_is_bound()) {
        state_stand_aside();
        return;
    }
    arch_prepare();
    if (fuzzer_attach()) {
        state_stand_aside();
        return;
    }
    owner_process = kernel_process_id();
    damage_prepare();
    settings_read();
    patch_permission_prepare();
    names_read_environment();
    paths_prepare();
    modules_prepare();
    module_files_prepare();
    profile_prepare();
    unwind_prepare();
    binding_watch_libraries();
    cheap_clock_prepare();
    fork_prepare();
    threads_prepare();
    listeners_publish();

    /* Shared from the outset, so that threads need not be woken to unblock it at a later start. */
    carrier_signal = sampling_needs_signal() ? settings.signal : 0;
    dispatch_prepare();
    state_become_dormant();
    thread_adopt();
    plans_prepare();
    standby_prepare(runtime_wake);
    if (start_is_due || settings.start == START_ALWAYS)
        runtime_wake(records_from_start());
    windows_prepare();
}

void runtime_prepare(void)
{
    static bool is_begun;
    if (is_begun)
        return;
    is_begun = true;
    int saved_errno = errno;
    prepare();
    errno = saved_errno;
}

static void begin_running(uintptr_t low, uintptr_t high, bool record)
{
    bool is_first_start = runtime_state() == RUNTIME_DORMANT;
    get_ready_to_record();
    executable_set_timed_range(low, high);
    window_counts_gather();
    snapshot_reset();
    state_run(record);
    if (is_first_start && !is_on_standby)
        threads_start_sampling();
}

static bool can_start(void)
{
    return runtime_state() == RUNTIME_DORMANT || runtime_state() == RUNTIME_STOPPED;
}

void runtime_wake(bool record)
{
    if (runtime_state() != RUNTIME_DORMANT || !in_owner_process())
        return;
    lock_take(&profile_lock);
    if (runtime_state() == RUNTIME_DORMANT)
        begin_running(0, UINTPTR_MAX, record);
    lock_release(&profile_lock);
}

void runtime_start(uintptr_t low, uintptr_t high)
{
    /* On some targets gcrt1.o calls from .preinit_array, before libc has set up the environment. */
    if (!environ && runtime_state() == RUNTIME_UNPREPARED) {
        start_is_due = true;
        return;
    }
    runtime_prepare();
    if (!can_start() || !in_owner_process())
        return;
    lock_take(&profile_lock);
    if (can_start())
        begin_running(low, high, records_from_start());
    lock_release(&profile_lock);
}

static void load(void)
{
    runtime_prepare();
    if (standby_hides_the_start())
        runtime_wake(false);
    if (fuzzer_map)
        fuzzer_serve_forks();
    if (runtime_is_present())
        exit_order_prepare();
}

/* From the archive, this must run before the program's own constructors, whatever their priority.
 */
__attribute__((used, section(".init_array.00050"))) static void (*const constructor)(void) = load;
