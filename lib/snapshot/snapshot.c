#include "snapshot.h"

#include "archive.h"
#include "thread_name.h"

#include <string.h>

static void include_if_used(struct ledger *ledger, struct ledger **list)
{
    for (int table = 0; table < LEDGER_TABLE_COUNT; table++)
        if (READ_SHARED(ledger->tables[table].newest)) {
            ledger->next_in_snapshot = *list;
            *list = ledger;
            return;
        }
}

static struct ledger *gather_ledgers(void)
{
    struct ledger *list = NULL;
    for (struct ledger *ledger = archived_ledgers; ledger; ledger = ledger->next)
        include_if_used(ledger, &list);
    for (struct recorder *recorder = all_recorders; recorder; recorder = recorder->next)
        for (struct ledger *own = &recorder->outside_regions; own; own = READ_SHARED(own->next)) {
            own->thread_id = READ_SHARED(recorder->thread_id);
            own->thread_name = READ_SHARED(recorder->thread_name);
            include_if_used(own, &list);
        }
    return list;
}

/* Returns the count. */
static uint64_t mark_module(uint64_t address, uint64_t count)
{
    uintptr_t link_address;
    struct module *module = count ? module_of(address, &link_address) : NULL;
    if (module)
        module->has_counts = true;
    return count;
}

static void survey(struct snapshot *snapshot, const struct ledger *ledger)
{
    FOR_EACH_PAIR(arc, &ledger->tables[LEDGER_ARCS])
        snapshot->summary.calls += mark_module(arc->second, pair_unsettled(arc));
    FOR_EACH_PAIR(block, &ledger->tables[LEDGER_BLOCKS])
        snapshot->has_blocks |= mark_module(block->first, pair_unsettled(block)) != 0;
    FOR_EACH_PAIR(charge, &ledger->tables[LEDGER_CHARGES])
        snapshot->has_charges |= pair_unsettled(charge) != 0;
}

void snapshot_take(struct snapshot *snapshot)
{
    memset(snapshot, 0, sizeof *snapshot);
    summary_measure(&snapshot->summary);
    for (struct recorder *recorder = all_recorders; recorder; recorder = recorder->next)
        refresh_thread_name(recorder);
    snapshot->ledgers = gather_ledgers();
    modules_forget_places();
    FOR_EACH_LEDGER(ledger, snapshot)
        survey(snapshot, ledger);
}

void snapshot_reset(void)
{
    for (struct ledger *ledger = gather_ledgers(); ledger; ledger = ledger->next_in_snapshot)
        for (int table = 0; table < LEDGER_TABLE_COUNT; table++)
            FOR_EACH_PAIR(entry, &ledger->tables[table])
                entry->settled = READ_SHARED(entry->count);
    summary_reset();
}

void snapshot_after_fork(void)
{
    archive_after_fork();
    modules_after_fork();
    summary_reset();
}
