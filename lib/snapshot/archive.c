#include "archive.h"

#include "os/hash.h"
#include "patch/taps.h"
#include "record/limit.h"
#include "settings/settings.h"
#include "thread_name.h"

#include <string.h>

/* Passing over an idle entry is about this much cheaper than adding one anew. */
enum { IDLE_ENTRIES_PER_USED = 32, IDLE_ENTRIES_ALWAYS_KEPT = 256 };

struct ledger_set archive;

static struct pair_table by_labels;         /* for ledger_with_labels */
static struct pair_table unloading_threads; /* (ID, 0): those that kept it at an unloading */
static unsigned ended_threads;

struct move {
    struct ledger_set *into;
    struct recorder *recorder;         /* NULL: within that set */
    struct unloading_library *library; /* NULL: move everything */
    bool knows_thread;
    struct thread_labels thread;
    const struct ledger *from, *to; /* of the last entry */
    size_t moved_entries;
};

/* Threads that come and go may each see a library unloaded, so their IDs need a limit here too. */
static bool keeps_id_at_unloading(pid_t thread_id)
{
    return pair_table_find(&unloading_threads, thread_id, 0) ||
           (unloading_threads.size < MOST_ENDED_THREADS_WITH_ID &&
            pair_table_get(&unloading_threads, &archive.arena, thread_id, 0));
}

/* Asked only once something moves, because reading another thread's name is slow. */
static struct thread_labels thread_of(struct move *move)
{
    struct recorder *recorder = move->recorder;
    if (move->knows_thread || !wants_full_profile())
        return move->thread;
    if (move->library)
        refresh_thread_name(recorder);
    move->knows_thread = true;
    move->thread = (struct thread_labels){recorder->thread_id, recorder->thread_name};
    if (move->library ? !keeps_id_at_unloading(move->thread.id)
                      : ended_threads >= MOST_ENDED_THREADS_WITH_ID) {
        move->thread.id = 0;
        limit_note(LIMIT_ENDED_THREADS);
    } else if (archive.labelled_entries >= MOST_LABELLED_ENTRIES / 2) {
        /* The other half is left for names and regions, which say more. */
        move->thread.id = 0;
        limit_note(LIMIT_LABELLED_ENTRIES);
    }
    return move->thread;
}

static uint64_t hash_of(struct thread_labels thread)
{
    return hash_mix(hash_mix(0, thread.id), (uintptr_t)thread.name);
}

const struct ledger *ledger_with_labels(struct ledger_set *set, struct pair_table *known,
                                        struct thread_labels thread, const struct label *region)
{
    if (set->ledger_count >= MOST_LEDGERS &&
        !pair_table_find(known, hash_of(thread), (uintptr_t)region)) {
        thread = (struct thread_labels){0};
        limit_note(LIMIT_LEDGERS);
    }
    if (!thread.id && !thread.name && !region)
        return &set->unlabelled;
    struct pair_entry *entry =
        pair_table_get(known, &set->arena, hash_of(thread), (uintptr_t)region);
    if (entry && !entry->count)
        entry->count = (uintptr_t)ledger_set_add_ledger(set, region, thread);
    return entry && entry->count ? pair_object(entry) : &set->unlabelled;
}

static const struct ledger *destination(void *closure, const struct ledger *from)
{
    struct move *move = closure;
    if (from != move->from) {
        move->from = from;
        move->to = move->recorder
                       ? ledger_with_labels(&archive, &by_labels, thread_of(move), from->region)
                       : from;
    }
    return move->to;
}

/* Another library may come to the place at any moment, and what is counted then is that one's. */
static bool is_replaced(const struct unloading_library *library)
{
    return library->is_unmapped && library_base_at(library->place.start);
}

static void move_entry(void *closure, const struct ledger *from, enum ledger_table table,
                       struct pair_entry *entry)
{
    struct move *move = closure;
    uint64_t amount = pair_unsettled(entry);
    if (!amount)
        return;
    struct ledger_key key = {NULL, table, entry->first, entry->second};
    if (move->library) {
        if (is_replaced(move->library)) /* asked after the amount was read */
            return;
        key.first = parked_address(move->library, key.first);
        key.second = parked_address(move->library, key.second);
        if (key.first == entry->first && key.second == entry->second)
            return;
        if (table == LEDGER_ARCS)
            key.second = parked_address(move->library, callee_behind_exit(entry->second));
    }
    entry->settled += amount;
    if (table == LEDGER_ARCS && !key.second)
        return;
    move->moved_entries++;
    key.ledger = destination(move, from);
    if (ledger_set_count(move->into, key, amount))
        return;
    if (table == LEDGER_ARCS)
        record_totals.lost_calls += amount;
    if (table == LEDGER_BLOCKS)
        record_totals.lost_blocks += amount;
}

void archive_ended_thread(struct recorder *recorder)
{
    /* Only the full profile tells threads apart. Otherwise the next one just counts on. */
    if (!wants_full_profile())
        return;
    struct ledger_set *set = &recorder->ledgers;
    struct move move = {.into = &archive, .recorder = recorder};
    ledger_set_visit(set, move_entry, &move);
    stacks_move(&set->stacks, &archive.stacks, destination, &move);
    ended_threads += move.knows_thread && move.thread.id;

    /* The next thread likely makes the same calls, and is faster for finding their entries. But
     * each thread's end must not pay for all that earlier threads have left. */
    if (ledger_set_size(set) >
        IDLE_ENTRIES_ALWAYS_KEPT + IDLE_ENTRIES_PER_USED * move.moved_entries)
        recorder_clear(recorder);
}

static uint64_t park_frame(void *library, uint64_t address)
{
    return is_replaced(library) ? 0 : parked_address(library, address);
}

static void park_set(struct ledger_set *set, struct move move)
{
    const struct module_place *place = &move.library->place;
    struct ledger *current = move.recorder ? READ_SHARED(move.recorder->current) : NULL;
    ledger_set_visit_range(set, current, place->start, place->end, move_entry, &move);
    stacks_park(&set->stacks, place->start, place->end, park_frame, move.library);
}

void archive_library_within(struct ledger_set *set, struct unloading_library *library)
{
    park_set(set, (struct move){.into = set, .library = library});
}

void archive_library(struct unloading_library *library)
{
    archive_library_within(&archive, library);
    for (struct recorder *recorder = READ_SHARED(all_recorders); recorder;
         recorder = recorder->next)
        park_set(&recorder->ledgers,
                 (struct move){.into = &archive, .recorder = recorder, .library = library});
}

static void forget_threads(void)
{
    by_labels = unloading_threads = (struct pair_table){0};
    ended_threads = 0;
}

void archive_clear(void)
{
    ledger_set_clear(&archive);
    forget_threads();
}

/* Nothing is freed: another thread may have been changing it. */
void archive_after_fork(void)
{
    memset(&archive, 0, sizeof archive);
    forget_threads();
}
