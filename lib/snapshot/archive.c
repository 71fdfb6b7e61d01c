#include "archive.h"

#include "os/hash.h"
#include "settings/settings.h"
#include "thread_name.h"

/* Later threads are summed by name, so that memory does not grow with their number. */
enum { ENDED_THREADS_WITH_ID = 1000 };

struct ledger *archived_ledgers;

static struct arena arena;
static struct pair_table by_labels; /* (hash of the thread's ID and name, region) */
static unsigned ended_threads;

struct move {
    struct ledger *from, *to;
    pid_t thread_id;
    const struct label *thread_name;
    const struct module_place *library; /* NULL: move everything */
};

static struct ledger *destination(struct move *move)
{
    if (move->to)
        return move->to;
    uint64_t thread = hash_mix(hash_mix(0, move->thread_id), (uintptr_t)move->thread_name);
    struct pair_entry *entry =
        pair_table_get(&by_labels, &arena, thread, (uintptr_t)move->from->region);
    move->to = pair_object(entry);
    if (entry && !move->to && (move->to = arena_take(&arena, sizeof *move->to))) {
        *move->to = (struct ledger){
            .next = archived_ledgers,
            .region = move->from->region,
            .thread_name = move->thread_name,
            .thread_id = move->thread_id,
        };
        archived_ledgers = move->to;
        entry->count = (uintptr_t)move->to;
    }
    return move->to;
}

/* Returns whether the addresses are to move. */
static bool translate(const struct move *move, uint64_t *addresses, size_t count)
{
    bool moves = !move->library;
    for (size_t i = 0; move->library && i < count; i++) {
        uint64_t parked = parked_address(move->library, addresses[i]);
        moves |= parked != addresses[i];
        addresses[i] = parked;
    }
    return moves;
}

static void move_entry(struct move *move, enum ledger_table table, struct pair_entry *entry)
{
    static uint64_t addresses[STACK_MAX_FRAMES + 1];
    uint64_t amount = pair_unsettled(entry);
    if (!amount)
        return;
    addresses[0] = entry->first;
    addresses[1] = entry->second;
    size_t count = table == LEDGER_STACKS ? ledger_read_stack(entry, addresses) : 2;
    if (!translate(move, addresses, count))
        return;
    /* Asked after the amount was read: another library may come to the place at any moment. */
    if (move->library && move->library->is_unmapped && library_base_at(move->library->start))
        return;

    entry->settled += amount;
    struct ledger *to = destination(move);
    bool kept = to && (table == LEDGER_STACKS
                           ? ledger_add_stack(to, &arena, addresses, count, amount)
                           : ledger_add(to, &arena, table, addresses[0], addresses[1], amount));
    if (!kept && table == LEDGER_ARCS)
        record_totals.lost_calls += amount;
    if (!kept && table == LEDGER_BLOCKS)
        record_totals.lost_blocks += amount;
}

static void move_ledger(struct move move)
{
    for (int table = 0; table < LEDGER_TABLE_COUNT; table++)
        FOR_EACH_PAIR(entry, &move.from->tables[table])
            move_entry(&move, table, entry);
}

static void move_recorder(struct recorder *recorder, pid_t thread_id,
                          const struct module_place *library)
{
    for (struct ledger *from = &recorder->outside_regions; from; from = READ_SHARED(from->next))
        move_ledger((struct move){from, NULL, thread_id, recorder->thread_name, library});
}

void archive_ended_thread(struct recorder *recorder)
{
    /* Only the full profile tells threads apart. Otherwise the next one just counts on. */
    if (!wants_full_profile())
        return;
    bool keeps_id = ended_threads < ENDED_THREADS_WITH_ID;
    ended_threads += keeps_id;
    move_recorder(recorder, keeps_id ? recorder->thread_id : 0, NULL);
}

void archive_library(const struct module_place *place)
{
    for (struct ledger *ledger = archived_ledgers; ledger; ledger = ledger->next)
        move_ledger((struct move){.from = ledger, .to = ledger, .library = place});
    for (struct recorder *recorder = all_recorders; recorder; recorder = recorder->next) {
        refresh_thread_name(recorder);
        move_recorder(recorder, wants_full_profile() ? recorder->thread_id : 0, place);
    }
}

void archive_after_fork(void)
{
    archived_ledgers = NULL;
    arena = (struct arena){0};
    by_labels = (struct pair_table){0};
    ended_threads = 0;
}
