#include "region.h"

#include "durations.h"
#include "limit.h"
#include "os/cheap_clock.h"
#include "os/signal_set.h"

static struct ledger *add_ledger(struct recorder *recorder, const struct label *region)
{
    struct ledger_set *set = &recorder->ledgers;
    signal_set mask = signals_block_all();
    struct pair_entry *entry =
        pair_table_get(&recorder->region_ledgers, &set->arena, 0, (uintptr_t)region);
    struct ledger *ledger = pair_object(entry);
    if (entry && !ledger &&
        (ledger = ledger_set_add_ledger(set, region, (struct thread_labels){0}))) {
        entry->count = (uintptr_t)ledger;
        region_ledger_count++;
    }
    signals_restore(mask);
    return ledger;
}

bool region_enter(struct recorder *recorder, const struct label *region)
{
    struct ledger *ledger = &recorder->ledgers.unlabelled;
    if (region)
        ledger = pair_object(pair_table_find(&recorder->region_ledgers, 0, (uintptr_t)region));
    if (!ledger && !(ledger = add_ledger(recorder, region)))
        return false;
    ledger_set_note_use(&recorder->ledgers, recorder->current);
    WRITE_SHARED(recorder->current, ledger);
    recorder_publish_indexes(recorder);
    return true;
}

/* Once a thread has seen a region, it finds it again with no lock or system call. */
static const struct label *inner_region(struct recorder *recorder, const struct label *outer,
                                        const char *name)
{
    struct pair_table *known = &recorder->region_ledgers;
    uint64_t key = label_hash(name) | 1;
    const struct label *region = pair_object(pair_table_find(known, key, (uintptr_t)outer));
    if (region && label_has_name(region, name))
        return region;

    if (region_ledger_count >= MOST_LEDGERS) {
        limit_note(LIMIT_LEDGERS);
        return label_of_other_regions(outer);
    }
    region = label_of_region(outer, name);
    if (!region || region->is_other)
        return region;
    signal_set mask = signals_block_all();
    struct pair_entry *entry =
        pair_table_get(known, &recorder->ledgers.arena, key, (uintptr_t)outer);
    if (entry)
        entry->count = (uintptr_t)region;
    signals_restore(mask);
    return region;
}

/* Most names are constants, and their address spares hashing them. */
static const struct label *recent_region(struct recorder *recorder, const struct label *outer,
                                         const char *name)
{
    const struct label **recent = &recorder->recent_regions[(uintptr_t)name % RECENT_REGIONS];
    const struct label *region = *recent;
    if (region && region->outer == outer && label_has_name(region, name) &&
        region_ledger_count < MOST_LEDGERS)
        return region;
    return *recent = inner_region(recorder, outer, name);
}

void region_begin(struct recorder *recorder, const char *name)
{
    const struct label *outer = recorder->current->region, *region = NULL;
    bool may_nest = !outer || (outer->depth < REGION_MAX_DEPTH && !outer->is_other);
    if (!recorder->unlabelled_regions && name && may_nest)
        region = recent_region(recorder, outer, name);
    if (!region || !region_enter(recorder, region))
        recorder->unlabelled_regions++;
    else
        recorder->region_began[region->depth - 1] = cheap_clock(CLOCK_MONOTONIC);
}

static void add_to_sum(struct recorder *recorder, unsigned class, enum duration_sum sum,
                       uint64_t amount)
{
    struct pair_entry *entry =
        pair_table_find(&recorder->current->tables[LEDGER_DURATIONS], class, sum);
    if (!entry)
        entry = recorder_entry(
            recorder, (struct ledger_key){recorder->current, LEDGER_DURATIONS, class, sum});
    if (entry)
        WRITE_SHARED(entry->count, entry->count + amount);
}

static void count_run(struct recorder *recorder, const struct label *region)
{
    uint64_t began = recorder->region_began[region->depth - 1], now = cheap_clock(CLOCK_MONOTONIC);
    uint64_t elapsed = now > began ? now - began : 0;
    unsigned class = duration_class(elapsed);
    add_to_sum(recorder, class, DURATION_NANOSECONDS, elapsed);
    add_to_sum(recorder, class, DURATION_RUNS, 1);
}

void region_end(struct recorder *recorder)
{
    const struct label *region = recorder->current->region;
    if (recorder->unlabelled_regions) {
        recorder->unlabelled_regions--;
    } else if (region) {
        if (records_this_thread())
            count_run(recorder, region);
        region_enter(recorder, region->outer);
    }
}
