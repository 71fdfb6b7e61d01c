#include "recorder.h"

#include "os/signal_set.h"

#include <stdatomic.h>
#include <string.h>

enum { CALLS_BETWEEN_RETRIES = 1000 };

_Atomic bool recording;
THREAD_LOCAL const struct pair_index *this_thread_arcs = &empty_pair_index;
THREAD_LOCAL struct recorder *this_recorder;
THREAD_LOCAL bool this_thread_paused;
struct recorder *all_recorders;
uintptr_t thread_start_site;
struct record_totals record_totals;

void recorder_enlist(struct recorder *recorder, void *first_block, size_t size)
{
    arena_begin(&recorder->arena, first_block, size);
    recorder->next = all_recorders;
    WRITE_SHARED(all_recorders, recorder);
}

void recorder_attach(struct recorder *recorder, pid_t thread_id)
{
    recorder->current = &recorder->outside_regions;
    recorder->unlabelled_regions = 0;
    __atomic_store_n(&recorder->thread_id, thread_id, __ATOMIC_SEQ_CST);
    this_recorder = recorder;
    atomic_fetch_add(&record_totals.threads, 1);
}

void recorder_publish_arcs(const struct recorder *recorder)
{
    const struct pair_table *arcs = &recorder->current->tables[LEDGER_ARCS];
    this_thread_arcs = this_thread_paused ? &empty_pair_index : pair_table_index(arcs);
}

static struct pair_entry *add_arc(struct recorder *recorder, uintptr_t caller, uintptr_t callee)
{
    signal_set mask = signals_block_all();
    struct pair_entry *arc =
        pair_table_get(&recorder->current->tables[LEDGER_ARCS], &recorder->arena, caller, callee);
    if (arc)
        arch_increment(&arc->count);
    else
        recorder->calls_until_retry = CALLS_BETWEEN_RETRIES;
    signals_restore(mask);
    return arc;
}

void recorder_count_call(struct recorder *recorder, uintptr_t caller, uintptr_t callee)
{
    /* The arc from the start site itself is never stored, so each thread comes here with it. */
    if (caller == thread_start_site)
        caller = recorder->thread_creator;

    struct pair_entry *arc =
        pair_table_find(&recorder->current->tables[LEDGER_ARCS], caller, callee);
    unsigned calls_until_retry = recorder->calls_until_retry;
    if (arc)
        arch_increment(&arc->count);
    else if (calls_until_retry)
        recorder->calls_until_retry = calls_until_retry - 1;
    else
        arc = add_arc(recorder, caller, callee);
    if (!arc)
        atomic_fetch_add(&record_totals.lost_calls, 1);
    recorder_publish_arcs(recorder);
}

void recorder_pause(bool paused)
{
    this_thread_paused = paused;
    atomic_signal_fence(memory_order_seq_cst);
    this_thread_arcs = &empty_pair_index;
}

/* The old tables stay mapped and untouched: clearing them would copy every page, and a hook that
 * the forking signal handler interrupted may yet use them. */
void recorders_after_fork(void)
{
    memset(&record_totals, 0, sizeof record_totals);
    struct recorder *recorder = all_recorders = this_recorder;
    if (!recorder)
        return;
    recorder->next = NULL;
    recorder->outside_regions = (struct ledger){0};
    recorder->region_ledgers = (struct pair_table){0};
    memset(recorder->nanoseconds, 0, sizeof recorder->nanoseconds);
    recorder->current = &recorder->outside_regions;
    recorder->thread_id = kernel_thread_id();
    record_totals.threads = 1;
    this_thread_arcs = &empty_pair_index;
}
