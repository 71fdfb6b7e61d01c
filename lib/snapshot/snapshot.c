#include "snapshot.h"

#include "limit_report.h"
#include "module_exports.h"
#include "patch/taps.h"
#include "thread_name.h"

#include <string.h>

static const struct recorder *owner_of(const struct ledger_set *set)
{
    return (const void *)((const char *)set - offsetof(struct recorder, ledgers));
}

const struct ledger_set *snapshot_next_set(const struct snapshot *snapshot,
                                           const struct ledger_set *set)
{
    const struct recorder *next =
        set == snapshot->gathered ? snapshot->recorders : owner_of(set)->next;
    return next ? &next->ledgers : NULL;
}

struct thread_labels snapshot_thread_of(const struct snapshot *snapshot,
                                        const struct ledger_set *set, const struct ledger *ledger)
{
    if (set == snapshot->gathered)
        return ledger->thread;
    const struct recorder *owner = owner_of(set);
    return (struct thread_labels){READ_SHARED(owner->thread_id), READ_SHARED(owner->thread_name)};
}

struct arc snapshot_arc(const struct pair_entry *entry)
{
    uint64_t calls = pair_unsettled(entry);
    uint64_t callee = calls ? callee_behind_exit(entry->second) : 0;
    return (struct arc){entry->first, callee, callee ? calls : 0};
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
    snapshot->ledgers_with_arcs += READ_SHARED(ledger->tables[LEDGER_ARCS].newest) != NULL;
    FOR_EACH_PAIR(entry, &ledger->tables[LEDGER_ARCS]) {
        struct arc arc = snapshot_arc(entry);
        snapshot->summary.calls += mark_module(arc.callee, arc.calls);
    }
    FOR_EACH_PAIR(block, &ledger->tables[LEDGER_BLOCKS])
        snapshot->has_blocks |= mark_module(block->first, pair_unsettled(block)) != 0;
    FOR_EACH_PAIR(charge, &ledger->tables[LEDGER_CHARGES])
        snapshot->has_charges |= pair_unsettled(charge) != 0;
}

void snapshot_take(struct snapshot *snapshot)
{
    memset(snapshot, 0, sizeof *snapshot);
    summary_measure(&snapshot->summary);
    struct recorder *recorders = READ_SHARED(all_recorders);
    for (struct recorder *recorder = recorders; recorder; recorder = recorder->next)
        refresh_thread_name(recorder);
    snapshot->gathered = &archive;
    snapshot->recorders = recorders;
    modules_forget_places();
    FOR_EACH_LEDGER(ledger, snapshot)
        survey(snapshot, ledger);
    snapshot->summary.limits = limits_reached();
}

/* A hook may be using the entry, so it stays, to be counted in again. */
static void settle(void *unused, const struct ledger *ledger, enum ledger_table table,
                   struct pair_entry *entry)
{
    (void)unused, (void)ledger, (void)table;
    entry->settled = READ_SHARED(entry->count);
}

void snapshot_reset(void)
{
    archive_clear();
    for (struct recorder *each = READ_SHARED(all_recorders); each; each = each->next) {
        stacks_clear(&each->ledgers.stacks);
        ledger_set_visit(&each->ledgers, settle, NULL);
    }
    summary_reset();
}

void snapshot_after_fork(void)
{
    archive_after_fork();
    modules_after_fork();
    module_exports_after_fork();
    limits_report_after_fork();
    summary_reset();
}
