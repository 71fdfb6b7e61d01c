#include "recorder.h"

#include <stdatomic.h>
#include <string.h>

THREAD_LOCAL const struct pair_index *this_thread_arcs = &empty_pair_index;
THREAD_LOCAL const struct pair_index *this_thread_blocks = &empty_pair_index;
THREAD_LOCAL struct recorder *this_recorder;
THREAD_LOCAL bool this_thread_paused;
THREAD_LOCAL unsigned char this_thread_detours;
struct recorder *all_recorders;
uintptr_t thread_start_site;
_Atomic size_t region_ledger_count;
struct record_totals record_totals;

static _Atomic bool is_diverted[LEDGER_TABLE_COUNT];

void recorder_enlist(struct recorder *recorder, void *first_block, size_t size)
{
    recorder->first_block = first_block;
    recorder->first_block_size = size;
    arena_begin(&recorder->ledgers.arena, first_block, size);
    for (unsigned window = 0; window < MOST_WINDOWS; window++)
        recorder->window_stacks[window].is_for_window = true;
    recorder->next = all_recorders;
    WRITE_SHARED(all_recorders, recorder);
}

void recorder_forget_gathered(struct recorder *recorder)
{
    arena_release(&recorder->gathered_arena);
    recorder->gathered = (struct pair_table){0};
}

void recorder_clear(struct recorder *recorder)
{
    recorder_forget_gathered(recorder);
    lock_take(&recorder->index_lock);
    region_ledger_count -= recorder->ledgers.ledger_count;
    FOR_EACH_LEDGER_IN(ledger, &recorder->ledgers)
        slots_release(&ledger->slots);
    recorder->slot_arrays = 0;
    ledger_set_clear(&recorder->ledgers);
    arena_begin(&recorder->ledgers.arena, recorder->first_block, recorder->first_block_size);
    recorder->region_ledgers = (struct pair_table){0};
    recorder->current = &recorder->ledgers.unlabelled;
    lock_release(&recorder->index_lock);
}

void recorder_attach(struct recorder *recorder, pid_t thread_id)
{
    if (recorder->current) /* the last thread may have ended within a region */
        ledger_set_note_use(&recorder->ledgers, recorder->current);
    WRITE_SHARED(recorder->current, &recorder->ledgers.unlabelled);
    recorder->last_sampled = NULL;
    recorder->unlabelled_regions = 0;
    recorder->is_paused = this_thread_paused;
    __atomic_store_n(&recorder->thread_id, thread_id, __ATOMIC_SEQ_CST);
    this_recorder = recorder;
    atomic_fetch_add(&record_totals.threads, 1);
}

static void publish(const struct recorder *recorder, enum ledger_table table,
                    const struct pair_index **published)
{
    /* A signal handler may change the answer between its reading and its storing. */
    for (;;) {
        const struct pair_index *index =
            this_thread_paused || this_thread_detours || is_diverted[table]
                ? &empty_pair_index
                : pair_table_index(&recorder->current->tables[table]);
        if (*published == index)
            return;
        *published = index;
        atomic_signal_fence(memory_order_seq_cst);
    }
}

static void publish_slots(const struct recorder *recorder)
{
    for (;;) {
        struct pair_entry *const *slots = this_thread_paused || this_thread_detours
                                              ? no_slots
                                              : slots_array(&recorder->current->slots);
        if (this_thread_slots == slots)
            return;
        this_thread_slots = slots;
        atomic_signal_fence(memory_order_seq_cst);
    }
}

void recorder_publish_indexes(const struct recorder *recorder)
{
    publish_slots(recorder);
    publish(recorder, LEDGER_ARCS, &this_thread_arcs);
    publish(recorder, LEDGER_BLOCKS, &this_thread_blocks);
}

static struct pair_entry *add_pair(struct recorder *recorder, struct ledger_key key)
{
    if (recorder->is_adding)
        return NULL;
    lock_take(&recorder->index_lock);
    recorder->is_adding = true;
    struct pair_entry *entry = ledger_set_get(&recorder->ledgers, key);
    if (entry)
        arch_increment(&entry->count);
    else
        recorder->calls_until_retry = CALLS_BETWEEN_RETRIES;
    recorder_publish_indexes(recorder);
    recorder->is_adding = false;
    lock_release(&recorder->index_lock);
    return entry;
}

/* Returns false if memory has run out. */
static bool count_pair(struct recorder *recorder, enum ledger_table table, uintptr_t first,
                       uintptr_t second)
{
    const struct pair_table *counts = &recorder->current->tables[table];
    struct ledger_key key = {recorder->current, table, first, second};
    struct pair_entry *entry = ledger_set_find(&recorder->ledgers, key);
    if (!entry && !recorder->is_adding)
        entry = ledger_set_use_spare(&recorder->ledgers, key);
    unsigned calls_until_retry = recorder->calls_until_retry;
    if (entry)
        arch_increment(&entry->count);
    else if (calls_until_retry && !counts->is_hidden)
        recorder->calls_until_retry = calls_until_retry - 1;
    else
        entry = add_pair(recorder, key);
    recorder_publish_indexes(recorder);
    return entry != NULL;
}

void recorder_count_call(struct recorder *recorder, uintptr_t caller, uintptr_t callee)
{
    /* The arc from the start site itself is never stored, so each thread comes here with it. */
    if (caller == thread_start_site)
        caller = recorder->thread_creator;
    if (!count_pair(recorder, LEDGER_ARCS, caller, callee))
        atomic_fetch_add(&record_totals.lost_calls, 1);
}

void recorder_count_block(struct recorder *recorder, uintptr_t address)
{
    if (!count_pair(recorder, LEDGER_BLOCKS, address, 0))
        atomic_fetch_add(&record_totals.lost_blocks, 1);
}

struct pair_entry *recorder_entry(struct recorder *recorder, struct ledger_key key)
{
    struct pair_entry *entry = ledger_set_find(&recorder->ledgers, key);
    if (entry || recorder->is_adding)
        return entry;
    signal_set mask = signals_block_all();
    recorder->is_adding = true;
    entry = ledger_set_get(&recorder->ledgers, key);
    recorder->is_adding = false;
    signals_restore(mask);
    return entry;
}

void recorder_add_stack(struct recorder *recorder, struct stack_sample sample)
{
    if (wants_full_profile() && !gate_is_lent)
        stacks_add(&recorder->ledgers.stacks, sample);
    for (unsigned window = 0; window < MOST_WINDOWS; window++)
        if (window_is_open(window))
            stacks_add(&recorder->window_stacks[window], sample);
}

static bool may_have_slots(const struct recorder *recorder)
{
    /* Each array takes a page or more. Further regions of a thread count through the hook. */
    enum { MOST_SLOT_ARRAYS = 256 };
    return recorder->current->slots.entries || recorder->slot_arrays < MOST_SLOT_ARRAYS;
}

void recorder_fill_slot(struct recorder *recorder, unsigned slot, uintptr_t caller,
                        uintptr_t callee)
{
    if (this_thread_slots[slot] || !may_have_slots(recorder))
        return;
    lock_take(&recorder->index_lock);
    struct ledger *ledger = recorder->current;
    struct pair_entry *entry = pair_table_find(&ledger->tables[LEDGER_ARCS], caller, callee);
    if (entry && !is_diverted[LEDGER_ARCS]) {
        recorder->slot_arrays += !ledger->slots.entries;
        slots_fill(&ledger->slots, slot, entry);
    }
    recorder_publish_indexes(recorder);
    lock_release(&recorder->index_lock);
}

/* Another thread's TLS may be unmapped at any moment, but its indexes stay. Once they are hidden,
 * its next lookup misses, and then it takes up the empty index by itself. */
void recorders_divert(enum ledger_table table, bool diverted)
{
    if (atomic_exchange(&is_diverted[table], diverted) || !diverted)
        return;
    for (struct recorder *recorder = all_recorders; recorder; recorder = recorder->next) {
        lock_take(&recorder->index_lock);
        FOR_EACH_LEDGER_IN(ledger, &recorder->ledgers) {
            pair_table_hide(&ledger->tables[table]);
            slots_empty(&ledger->slots);
        }
        lock_release(&recorder->index_lock);
    }
}

void recorder_pause(bool paused)
{
    this_thread_paused = paused;
    if (this_recorder)
        this_recorder->is_paused = paused;
    atomic_signal_fence(memory_order_seq_cst);
    this_thread_arcs = this_thread_blocks = &empty_pair_index;
    this_thread_slots = no_slots;
}

void recorder_detour(enum detour reason, bool applies)
{
    this_thread_detours = applies ? this_thread_detours | reason : this_thread_detours & ~reason;
    atomic_signal_fence(memory_order_seq_cst);
    if (this_recorder)
        recorder_publish_indexes(this_recorder);
}

/* The old tables stay mapped and untouched: clearing them would copy every page, and a hook that
 * the forking signal handler interrupted may yet use them. */
void recorders_after_fork(void)
{
    memset(&record_totals, 0, sizeof record_totals);
    region_ledger_count = 0;
    stacks_after_fork();
    struct recorder *recorder = all_recorders = this_recorder;
    if (!recorder)
        return;
    recorder->next = NULL;
    lock_clear(&recorder->index_lock);
    struct arena arena = recorder->ledgers.arena;
    memset(&recorder->ledgers, 0, sizeof recorder->ledgers);
    recorder->ledgers.arena = arena;
    for (unsigned window = 0; window < MOST_WINDOWS; window++)
        recorder->window_stacks[window].store = 0;
    recorder->gathered = (struct pair_table){0};
    recorder->gathered_arena = (struct arena){0};
    recorder->last_sampled = NULL;
    recorder->region_ledgers = (struct pair_table){0};
    memset(recorder->recent_regions, 0, sizeof recorder->recent_regions);
    recorder->slot_arrays = 0;
    memset(recorder->nanoseconds, 0, sizeof recorder->nanoseconds);
    recorder->current = &recorder->ledgers.unlabelled;
    recorder->thread_id = kernel_thread_id();
    record_totals.threads = 1;
    this_thread_arcs = this_thread_blocks = &empty_pair_index;
    this_thread_slots = no_slots;
}
