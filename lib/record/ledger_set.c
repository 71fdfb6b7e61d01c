#include "ledger_set.h"

#include "limit.h"
#include "os/loader.h"

#include <stdatomic.h>
#include <string.h>

static void enlist(struct ledger_set *set, struct ledger *ledger)
{
    ledger->next = set->unlabelled.next;
    WRITE_SHARED(set->unlabelled.next, ledger);
}

struct ledger *ledger_set_add_ledger(struct ledger_set *set, const struct label *region,
                                     struct thread_labels thread)
{
    struct ledger *ledger = arena_take(&set->arena, sizeof *ledger);
    if (!ledger)
        return NULL;
    *ledger = (struct ledger){.region = region, .thread = thread};
    /* Only a ledger that no thread counts in has a thread among its labels. */
    for (int table = 0; table < LEDGER_TABLE_COUNT; table++)
        ledger->tables[table].is_cold = thread.id || thread.name;
    enlist(set, ledger);
    set->ledger_count++;
    return ledger;
}

/* The tally that a new entry with this key goes into. */
static size_t *tally_of(struct ledger_set *set, const struct ledger_key *key)
{
    if (key->ledger != &set->unlabelled && key->ledger != &set->overflow)
        return &set->labelled_entries;
    if (in_executable(key->first) && (key->table != LEDGER_ARCS || in_executable(key->second)))
        return &set->entries_in_executable[key->table];
    return &set->entries_elsewhere[key->table];
}

/* What the size of the executable bounds needs no limit. */
static bool has_room(struct ledger_set *set, const struct ledger_key *key)
{
    const size_t *tally = tally_of(set, key);
    if (tally == &set->labelled_entries)
        return *tally < MOST_LABELLED_ENTRIES;
    if (tally == &set->entries_in_executable[key->table])
        return key->table != LEDGER_ARCS || *tally < MOST_ARCS_IN_EXECUTABLE;
    if (*tally < MOST_ENTRIES_ELSEWHERE)
        return true;
    if (key->table != LEDGER_ARCS)
        return key->first == ADDRESS_OTHER;
    return key->first == ADDRESS_OTHER &&
           (key->second == ADDRESS_OTHER || in_executable(key->second) ||
            *tally < MOST_ENTRIES_ELSEWHERE + MOST_ARCS_FROM_OTHER);
}

/* Gives up the labels first, then an arc's caller, and last the address that is counted. */
static void coarsen(struct ledger_set *set, struct ledger_key *key)
{
    if (tally_of(set, key) == &set->labelled_entries) {
        key->ledger = &set->overflow;
        limit_note(LIMIT_LABELLED_ENTRIES);
    } else if (key->table == LEDGER_ARCS) {
        *(key->first == ADDRESS_OTHER ? &key->second : &key->first) = ADDRESS_OTHER;
        limit_note(LIMIT_ARCS);
    } else {
        key->first = ADDRESS_OTHER;
        limit_note(key->table == LEDGER_BLOCKS ? LIMIT_BLOCKS : LIMIT_SAMPLED_ADDRESSES);
    }
}

struct pair_entry *ledger_set_find(struct ledger_set *set, struct ledger_key key)
{
    for (;; coarsen(set, &key)) {
        const struct pair_table *table = &key.ledger->tables[key.table];
        struct pair_entry *entry = pair_table_find(table, key.first, key.second);
        if (entry || table->is_hidden || has_room(set, &key))
            return entry;
    }
}

void ledger_set_note_use(struct ledger_set *set, struct ledger *ledger)
{
    if (ledger->was_used || atomic_exchange(&ledger->was_used, true))
        return;
    struct ledger *head = set->used_ledgers;
    do
        ledger->next_used = head;
    while (!atomic_compare_exchange_weak(&set->used_ledgers, &head, ledger));
}

/* The index by page may have seen a spare before it got its key, so its code must never unload. */
static bool may_use_spare(struct ledger_set *set, const struct ledger_key *key)
{
    return key->ledger == &set->unlabelled &&
           tally_of(set, key) == &set->entries_in_executable[LEDGER_ARCS];
}

static struct pair_entry *add_entry(struct ledger_set *set, const struct ledger_key *key)
{
    struct ledger *ledger = (struct ledger *)key->ledger;
    if (ledger == &set->overflow && !ledger->region) {
        ledger->region = &other_label;
        enlist(set, ledger);
    }
    struct pair_entry *entry =
        pair_table_add(&ledger->tables[key->table], &set->arena, key->first, key->second);
    if (entry)
        *tally_of(set, key) +=
            1 + (may_use_spare(set, key)
                     ? pair_table_add_spares(&ledger->tables[key->table], &set->spare_arcs)
                     : 0);
    return entry;
}

struct pair_entry *ledger_set_use_spare(struct ledger_set *set, struct ledger_key key)
{
    return may_use_spare(set, &key) ? pair_table_use_spare(&set->unlabelled.tables[LEDGER_ARCS],
                                                           &set->spare_arcs, key.first, key.second)
                                    : NULL;
}

struct pair_entry *ledger_set_get(struct ledger_set *set, struct ledger_key key)
{
    for (;; coarsen(set, &key)) {
        struct pair_table *table = (struct pair_table *)&key.ledger->tables[key.table];
        pair_table_reveal(table);
        struct pair_entry *entry = pair_table_find(table, key.first, key.second);
        if (entry)
            return entry;
        if (has_room(set, &key))
            return add_entry(set, &key);
    }
}

bool ledger_set_count(struct ledger_set *set, struct ledger_key key, uint64_t amount)
{
    struct pair_entry *entry = ledger_set_get(set, key);
    if (!entry)
        return false;
    WRITE_SHARED(entry->count, entry->count + amount);
    ledger_set_note_use(set, (struct ledger *)key.ledger);
    return true;
}

size_t ledger_set_size(const struct ledger_set *set)
{
    size_t size = set->ledger_count + set->labelled_entries;
    for (int table = 0; table < LEDGER_TABLE_COUNT; table++)
        size += set->entries_in_executable[table] + set->entries_elsewhere[table];
    return size;
}

void ledger_set_visit(struct ledger_set *set, entry_visitor *visit, void *closure)
{
    FOR_EACH_LEDGER_IN(ledger, set)
        for (int table = 0; table < LEDGER_TABLE_COUNT; table++)
            FOR_EACH_PAIR(entry, &ledger->tables[table])
                visit(closure, ledger, table, entry);
}

static void index_table(struct page_index *index, struct ledger *ledger, enum ledger_table table)
{
    size_t indexed = ledger->indexed[table];
    for (struct pair_chunk *chunk = READ_SHARED(ledger->tables[table].newest);
         chunk && chunk->older_entries + chunk->capacity > indexed; chunk = chunk->older) {
        size_t used = READ_SHARED(chunk->used);
        for (size_t i = indexed > chunk->older_entries ? indexed - chunk->older_entries : 0;
             i < used; i++) {
            struct pair_entry *entry = &chunk->entries[i];
            page_index_add(index, (struct page_item){entry, ledger, table}, entry->first,
                           entry->second);
            ledger->indexed[table]++;
        }
    }
}

static void index_ledger(struct ledger_set *set, struct ledger *ledger)
{
    page_index_put_back(&ledger->idle_entries);
    for (int table = 0; table < LEDGER_TABLE_COUNT; table++)
        index_table(&set->entries_by_page, ledger, table);
}

static void index_used_ledgers(struct ledger_set *set)
{
    struct ledger *ledger = set->used_ledgers ? atomic_exchange(&set->used_ledgers, NULL) : NULL;
    while (ledger) {
        struct ledger *next = ledger->next_used;
        /* Before the reading, so that a later use lists the ledger again. */
        atomic_exchange(&ledger->was_used, false);
        index_ledger(set, ledger);
        ledger = next;
    }
}

struct visiting {
    entry_visitor *visit;
    void *closure;
};

/* Otherwise, with a region for each request, each unloading would revisit all earlier requests. */
static struct page_link **visit_and_set_aside(void *closure, struct page_item item)
{
    const struct visiting *visiting = closure;
    struct ledger *ledger = item.owner;
    visiting->visit(visiting->closure, ledger, item.kind, item.record);
    return pair_unsettled(item.record) ? NULL : &ledger->idle_entries;
}

void ledger_set_visit_range(struct ledger_set *set, struct ledger *current, uintptr_t start,
                            uintptr_t end, entry_visitor *visit, void *closure)
{
    index_used_ledgers(set);
    if (current)
        index_ledger(set, current);
    if (set->labelled_entries >= MOST_LABELLED_ENTRIES)
        index_ledger(set, &set->overflow);
    if (set->entries_by_page.is_incomplete)
        ledger_set_visit(set, visit, closure);
    else
        page_index_visit(&set->entries_by_page, start, end, visit_and_set_aside,
                         &(struct visiting){visit, closure});
}

void ledger_set_clear(struct ledger_set *set)
{
    stacks_clear(&set->stacks);
    page_index_release(&set->entries_by_page);
    arena_release(&set->arena);
    memset(set, 0, sizeof *set);
}
