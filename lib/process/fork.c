#include "fork.h"

#include "death.h"
#include "os/fork_gate.h"
#include "os/loader.h"
#include "os/message.h"
#include "os/process.h"
#include "patch/code.h"
#include "patch/patcher.h"
#include "periodic_dump.h"
#include "profile_lock.h"
#include "record/region.h"
#include "signals/actions.h"
#include "thread.h"
#include "window.h"
#include "write/profile.h"

/* After this many calls by handlers, a fork is taken to have been left by longjmp. */
enum { MOST_CALLS_WITHIN_FORK = 1 << 20 };

static THREAD_LOCAL struct {
    /* A bit for each fork under way, as a handler may fork too: the carrier was unblocked. */
    unsigned restores_carrier;
    unsigned calls;
    bool child_has_begun;
} forking;

static bool is_forking(void)
{
    return this_thread_detours & DETOUR_FORK;
}

/* Only the carrier is blocked, or each tick would make a slow fork start over. libc is about to
 * wait for malloc's locks, whose holder may be stopped until this thread has answered a signal. */
void fork_before(void)
{
    signal_set mask = signals_block_all();
    forking.restores_carrier = forking.restores_carrier << 1 | !(mask & carrier_bit());
    forking.calls = 0;
    forking.child_has_begun = false;
    profile_before_fork();
    if (!is_forking())
        fork_gate_begin_fork();
    recorder_detour(DETOUR_FORK, true);
    signals_restore(mask | carrier_bit());
}

static void restore_carrier(void)
{
    bool restores = forking.restores_carrier & 1;
    forking.restores_carrier >>= 1;
    carrier_conceal(restores);
}

static void end_in_parent(void)
{
    signal_set mask = signals_block_all();
    if (is_forking())
        fork_gate_end_fork();
    recorder_detour(DETOUR_FORK, false);
    signals_restore(mask);
}

void fork_in_parent(void)
{
    end_in_parent();
    restore_carrier();
}

/* docs/architecture.md gives the reasons for this order. */
static void begin_child(void)
{
    const struct label *region = this_recorder ? this_recorder->current->region : NULL;
    pid_t parent = owner_process;
    owner_process = kernel_process_id();
    lock_clear(&profile_lock);
    fork_gate_clear();
    messages_after_fork();
    loader_after_fork();
    code_after_fork();
    patcher_after_fork();
    actions_after_fork(parent);
    held_signals_after_fork();
    labels_after_fork();
    recorders_after_fork();
    listeners_after_fork();
    snapshot_after_fork();
    profile_after_fork();
    death_after_fork();
    periodic_dump_after_fork();
    windows_after_fork();
    if (region)
        region_enter(this_recorder, region);
    threads_after_fork();
    recorder_detour(DETOUR_FORK, false);
}

static void begin_child_once(void *unused)
{
    (void)unused;
    int saved_errno = errno;
    signal_set mask = signals_block_all();
    if (!forking.child_has_begun)
        begin_child();
    forking.child_has_begun = true;
    signals_restore(mask);
    errno = saved_errno;
}

void fork_in_child(void)
{
    begin_child_once(NULL);
    forking.child_has_begun = false;
    restore_carrier();
}

void fork_check_for_child(void)
{
    if (!is_forking())
        return;
    if (!in_owner_process())
        arch_call_saving_vectors(begin_child_once, NULL);
    else if (++forking.calls > MOST_CALLS_WITHIN_FORK)
        end_in_parent();
}

void fork_prepare(void)
{
    pthread_atfork(fork_before, fork_in_parent, fork_in_child);
}
