#include "patcher.h"

#include "arcs.h"
#include "area.h"
#include "code.h"
#include "os/fork_gate.h"
#include "os/kernel.h"
#include "permission.h"
#include "record/recorder.h"
#include "settings/settings.h"
#include "site.h"

#include <stdatomic.h>

/* A patch costs as much as some thousands of calls through the hook. So an arc must have had that
 * many to start a round, which then takes along those that look like getting there. */
enum { CALLS_TO_START_ROUND = 4096, CALLS_TO_JOIN_ROUND = 1024 };

enum {
    /* Of the process's CPU time. A shorter run would not win the cost back. */
    FIRST_ROUND_NANOSECONDS = 12000000,
    /* Looking for hot arcs takes at most one part in this many of the time. */
    SEARCH_SHARE = 50,
    /* Stubs are never freed, and a library may be loaded again and again. */
    MOST_STUBS_FOR_ARC = 16,
};

/* Before the code lock. It guards all below, and keeps libraries mapped. */
static struct lock lock;
static unsigned unloads_under_way;
static _Atomic uint32_t generation = 1; /* rises with each dlclose */
static _Atomic uint64_t next_round_time = FIRST_ROUND_NANOSECONDS;
static _Atomic unsigned site_count;

struct hot_arc {
    uintptr_t caller, callee;
    uint64_t calls;
};

/* Hottest first. */
static struct hot_arc round_arcs[MOST_SITES_IN_ROUND];
static size_t round_size;

/* The hook may have been called near the end of a fiber's stack. */
static _Alignas(16) char own_stack[16 << 10];

static bool needs_look(const struct known_arc *arc)
{
    if (!arc)
        return !known_arcs_are_full();
    return READ_SHARED(arc->generation) != generation && arc->stubs_made < MOST_STUBS_FOR_ARC;
}

static void patch_arc(uintptr_t caller, uintptr_t callee)
{
    struct known_arc *arc = known_arc_find(caller, callee);
    if (!needs_look(arc) || (!arc && !(arc = known_arc_add(caller, callee))))
        return;
    if (sites_add_arc(caller, callee, arc->slot))
        WRITE_SHARED(arc->stubs_made, arc->stubs_made + 1);
    WRITE_SHARED(arc->generation, generation);
}

static void patch_round(void *unused)
{
    (void)unused;
    if (settings.patch == PATCH_AUTO) {
        fork_gate_begin_descriptors();
        patch_look_for_debugger();
        fork_gate_end_descriptors();
    }
    sites_begin_round();
    for (size_t i = 0; i < round_size && !patch_refusal(); i++)
        patch_arc(round_arcs[i].caller, round_arcs[i].callee);
    site_count += sites_end_round();
}

static void patch_round_saving_vectors(void)
{
    arch_call_saving_vectors(patch_round, NULL);
}

static void fill_slot(uintptr_t caller, uintptr_t callee)
{
    const struct known_arc *arc = known_arc_find(caller, callee);
    if (arc && READ_SHARED(arc->stubs_made))
        recorder_fill_slot(this_recorder, arc->slot, caller, callee);
}

/* The kernel would take a signal stack that the thread has left for free, and some signals stay
 * unblocked. */
static bool is_on_signal_stack(void)
{
    return kernel_signal_stack().ss_flags & SS_ONSTACK;
}

static void run_round(void)
{
    if (!code_begin())
        return;
    if (!is_on_signal_stack())
        arch_call_on_stack(patch_round_saving_vectors, own_stack + sizeof own_stack);
    code_end();
    for (size_t i = 0; i < round_size; i++)
        fill_slot(round_arcs[i].caller, round_arcs[i].callee);
}

static void offer_to_round(struct hot_arc arc)
{
    size_t place = round_size;
    if (round_size < MOST_SITES_IN_ROUND)
        round_size++;
    else if (round_arcs[--place].calls >= arc.calls)
        return;
    for (; place && round_arcs[place - 1].calls < arc.calls; place--)
        round_arcs[place] = round_arcs[place - 1];
    round_arcs[place] = arc;
}

static void choose_hot_arcs(void)
{
    round_size = 0;
    FOR_EACH_PAIR(entry, &this_recorder->current->tables[LEDGER_ARCS])
        if (entry->count >= CALLS_TO_JOIN_ROUND &&
            needs_look(known_arc_find(entry->first, entry->second)))
            offer_to_round((struct hot_arc){entry->first, entry->second, entry->count});
}

static void patch_hot_arcs_if_due(void)
{
    if (kernel_clock(CLOCK_PROCESS_CPUTIME_ID) < next_round_time)
        return;
    /* Other threads run on, rather than wait for the lock. */
    signal_set mask = signals_block_all();
    if (lock_try_with_signals_blocked(&lock)) {
        next_round_time = UINT64_MAX;
        uint64_t began = kernel_clock(CLOCK_THREAD_CPUTIME_ID);
        choose_hot_arcs();
        uint64_t search_time = kernel_clock(CLOCK_THREAD_CPUTIME_ID) - began;
        if (round_size && !unloads_under_way)
            run_round();
        next_round_time = kernel_clock(CLOCK_PROCESS_CPUTIME_ID) + search_time * SEARCH_SHARE;
        lock_release_keeping_signals_blocked(&lock);
    }
    signals_restore(mask);
}

static void patch_at_once(uintptr_t caller, uintptr_t callee)
{
    lock_take(&lock);
    round_arcs[0] = (struct hot_arc){caller, callee, 1};
    round_size = 1;
    if (!unloads_under_way)
        run_round();
    lock_release(&lock);
}

static bool may_take_locks(void)
{
    return this_recorder && !lock_held_by_this_thread();
}

void patcher_note_busy_arc(uintptr_t caller, uintptr_t callee)
{
    if (!may_take_locks())
        return;
    fill_slot(caller, callee);
    if (patch_refusal() || !needs_look(known_arc_find(caller, callee)))
        return;
    const struct pair_entry *entry = pair_index_find(this_thread_arcs, caller, callee);
    if (settings.patch == PATCH_ON)
        patch_at_once(caller, callee);
    else if (entry && entry->count % CALLS_TO_START_ROUND == 0)
        patch_hot_arcs_if_due();
}

void patcher_note_missed_arc(uintptr_t caller, uintptr_t callee)
{
    /* The arc is not there if a listener wants every call, or if it stands for another. */
    if (settings.patch == PATCH_ON && pair_index_find(this_thread_arcs, caller, callee))
        patcher_note_busy_arc(caller, callee);
}

void patcher_pause(void)
{
    lock_take(&lock);
    unloads_under_way++;
    lock_release(&lock);
}

void patcher_resume(void)
{
    lock_take(&lock);
    unloads_under_way -= unloads_under_way != 0; /* unless a destructor has forked */
    generation++;
    lock_release(&lock);
}

void patcher_after_fork(void)
{
    lock_clear(&lock);
    unloads_under_way = 0;
    next_round_time = FIRST_ROUND_NANOSECONDS;
}

unsigned patcher_site_count(void)
{
    return site_count;
}

const char *patcher_why_none(void)
{
    if (patch_refusal())
        return patch_refusal();
    if (area_was_withheld)
        return "exceptions could not pass through stubs with this libc or link";
    return "no call that can be patched was hot";
}
