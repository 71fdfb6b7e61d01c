#include "ending.h"

#include "damage.h"
#include "death.h"
#include "namespaces.h"
#include "os/process.h"
#include "profile_lock.h"
#include "snapshot/window_counts.h"
#include "thread_state.h"
#include "trace/probes.h"
#include "window.h"
#include "write/names.h"
#include "write/profile.h"
#include "write/run.h"

enum {
    /* Most children that only exec or _exit would otherwise each rewrite the file. */
    SKIP_IF_IDLE_CHILD = WRITE_FIRST_FREE_FLAG,
    READ_ENVIRONMENT = WRITE_FIRST_FREE_FLAG << 1,
};

static int write_locked(const char *path, unsigned flags)
{
    static struct snapshot snapshot;
    window_counts_gather();
    snapshot_take(&snapshot);
    const struct summary *summary = &snapshot.summary;
    if ((flags & SKIP_IF_IDLE_CHILD) && run.is_child && !summary->calls && !summary->lost_calls &&
        !snapshot.has_charges && !snapshot.has_blocks && profile_skip())
        return 0;
    if (flags & READ_ENVIRONMENT)
        names_read_environment();
    namespaces_check_at_write();
    PROBE(dump_begin, path);
    int result = path ? profile_write_to(&snapshot, path) : profile_write(&snapshot, flags);
    PROBE(dump_end, path, result);
    return result;
}

static int write_and_become(enum runtime_state next, const char *path, unsigned flags)
{
    if (!in_owner_process() || damage_prevents_writing() || lock_held_by_this_thread())
        return -ENODATA;
    int result = -ENODATA;
    lock_take(&profile_lock);
    if (runtime_state() == RUNTIME_RUNNING) {
        struct thread *thread = this_thread();
        if (thread)
            weigh_remainder(&thread->sampler);
        if (next != RUNTIME_RUNNING)
            state_stop(next);
        uint64_t began = thread_cpu_time();
        result = write_locked(path, flags);
        if (thread)
            sampler_account_own_time(&thread->sampler, began);
    }
    lock_release(&profile_lock);
    return result;
}

static void write_last(unsigned flags)
{
    windows_end_with_process();
    write_and_become(RUNTIME_ENDED, NULL, flags | WRITE_IS_LAST | WRITE_WITH_SUMMARY);
}

static void write_before_death(void)
{
    write_last(0);
}

void ending_by_signal(int number)
{
    death_after(write_before_death, SIGNAL_BIT(number) & (FORCED_SIGNALS | SIGNAL_BIT(SIGABRT)));
}

void ending_without_cleanup(void)
{
    write_last(SKIP_IF_IDLE_CHILD | READ_ENVIRONMENT);
    death_yield();
}

void ending_by_exit(void)
{
    write_last(READ_ENVIRONMENT);
    death_yield();
}

void ending_by_mcleanup(void)
{
    write_and_become(RUNTIME_STOPPED, NULL, READ_ENVIRONMENT | WRITE_WITH_SUMMARY);
}

void ending_before_leak_check(void)
{
    write_and_become(RUNTIME_RUNNING, NULL, READ_ENVIRONMENT);
}

void ending_before_exec(void)
{
    windows_before_exec();
    write_and_become(RUNTIME_RUNNING, NULL,
                     SKIP_IF_IDLE_CHILD | READ_ENVIRONMENT | WRITE_WITH_SUMMARY);
    death_yield();
}

int ending_dump(const char *path)
{
    return write_and_become(RUNTIME_RUNNING, path, 0);
}
