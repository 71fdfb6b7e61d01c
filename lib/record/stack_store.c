#include "stack_store.h"

#include "os/image_identity.h"

#include <string.h>

/* Set in the number of a part that is one frame, and clear in that of a run. */
#define IS_FRAME (UINT32_C(1) << 31)

/* The tag of a frame at an address where no library had been unloaded before. */
enum { FIRST_LIBRARY = 0 };

struct stack_store *stack_store_new(void)
{
    struct arena arena = {0};
    struct stack_store *store = arena_take(&arena, sizeof *store);
    if (!store)
        return NULL;
    memset(store, 0, sizeof *store);
    store->arena = arena;
    store->frames.has_values = store->ledgers.has_values = store->samples.has_values = true;
    return store;
}

void stack_store_release(struct stack_store *store)
{
    intern_table_release(&store->frames);
    intern_table_release(&store->runs);
    intern_table_release(&store->ledgers);
    intern_table_release(&store->samples);
    page_index_release(&store->frames_by_page);
    struct arena arena = store->arena;
    arena_release(&arena);
}

size_t stack_store_bytes(const struct stack_store *store)
{
    return intern_table_bytes(&store->frames) + intern_table_bytes(&store->runs) +
           intern_table_bytes(&store->ledgers) + intern_table_bytes(&store->samples);
}

static struct intern_key key_of_address(uint64_t address, uint32_t tag)
{
    return (struct intern_key){(uint32_t)address, address >> 32, tag};
}

static uint64_t address_in(const struct valued_record *record)
{
    return (uint64_t)record->head.second << 32 | record->head.first;
}

static struct valued_record *record_in(const struct intern_table *table, uint32_t number)
{
    return intern_record(table, number);
}

struct adding {
    struct stack_store *store;
    bool may_grow;
    struct image library; /* the last one that had to be identified */
    uint32_t library_tag;
};

static uint32_t number_of(struct adding *adding, struct intern_table *table, struct intern_key key)
{
    uint32_t number = intern_find(table, key);
    return number || !adding->may_grow ? number : intern_add(table, &adding->store->arena, key);
}

static uint32_t tag_of_library_at(struct adding *adding, uintptr_t address)
{
    struct image *library = &adding->library;
    if (!image_holds_code(library, address)) {
        *library = (struct image){0};
        uint64_t identity = library_image_at(address, library) ? image_identity(library) : 0;
        /* Loaded a page further on, the same library has other code at this address. */
        adding->library_tag = (identity ^ library->code_start) | 1;
    }
    return adding->library_tag;
}

static uint32_t number_of_frame(struct adding *adding, uint64_t address)
{
    struct intern_table *frames = &adding->store->frames;
    uint32_t number = number_of(adding, frames, key_of_address(address, FIRST_LIBRARY));
    /* That frame's library has gone. Going by the one that is there now, and not by the time of
     * its loading, lets a library that is loaded again and again use the same frames. */
    if (number && READ_SHARED(record_in(frames, number)->value))
        number =
            number_of(adding, frames, key_of_address(address, tag_of_library_at(adding, address)));
    return number ? number | IS_FRAME : 0;
}

/* How many outer frames the sample shares with the last stack. That one's innermost frame is left
 * out, because a run that spans a whole stack never got a number. */
static size_t count_shared_frames(struct stack_store *store, const struct stack_sample *sample)
{
    struct last_stack *last = &store->last;
    unsigned parkings = READ_SHARED(store->parkings);
    size_t shared = 0;
    while (parkings == last->parkings && shared + 1 < last->depth && shared < sample->depth &&
           last->frames[shared] == sample->frames[sample->depth - 1 - shared])
        shared++;
    last->parkings = parkings;
    return shared;
}

/* Joins the parts in pairs until two are left, and gives those as the key. A single frame is paired
 * with 0. Returns false if a part has no number. */
static bool reduce_to_pair(struct adding *adding, const struct stack_sample *sample,
                           struct intern_key *pair)
{
    struct last_stack *last = &adding->store->last;
    size_t shared = count_shared_frames(adding->store, sample), count = sample->depth;
    uint32_t *parts = last->parts;
    last->depth = 0;
    for (size_t i = shared; i < count; i++) {
        last->frames[i] = sample->frames[count - 1 - i];
        if (!(parts[i] = number_of_frame(adding, last->frames[i])))
            return false;
    }
    for (size_t room = STACK_MAX_FRAMES + 1; count > 2; room = (room + 1) / 2) {
        uint32_t *runs = parts + room;
        shared /= 2;
        for (size_t i = shared; i < count / 2; i++) {
            struct intern_key run = {parts[2 * i], parts[2 * i + 1], 0};
            if (!(runs[i] = number_of(adding, &adding->store->runs, run)))
                return false;
        }
        if (count % 2)
            runs[count / 2] = parts[count - 1];
        count = (count + 1) / 2;
        parts = runs;
    }
    last->depth = sample->depth;
    *pair = (struct intern_key){parts[0], count == 2 ? parts[1] : 0, 0};
    return true;
}

bool stack_store_add(struct stack_store *store, const struct stack_sample *sample, bool may_grow)
{
    struct adding adding = {.store = store, .may_grow = may_grow};
    struct intern_key key;
    if (!reduce_to_pair(&adding, sample, &key))
        return false;
    key.tag = number_of(&adding, &store->ledgers, key_of_address((uintptr_t)sample->ledger, 0));
    uint32_t number = key.tag ? number_of(&adding, &store->samples, key) : 0;
    if (!number)
        return false;
    struct valued_record *record = record_in(&store->samples, number);
    WRITE_SHARED(record->value, record->value + sample->weight);
    return true;
}

/* Writes the frames innermost first, and returns their number. */
static size_t read_frames(const struct stack_store *store, const struct intern_record *sample,
                          uint64_t frames[STACK_MAX_FRAMES + 1])
{
    enum { MOST_WAITING = 16 }; /* one for each halving of a stack is enough */
    uint32_t waiting[MOST_WAITING] = {sample->first, sample->second};
    size_t waiting_count = sample->second ? 2 : 1, depth = 0;
    while (waiting_count && waiting_count < MOST_WAITING && depth <= STACK_MAX_FRAMES) {
        uint32_t part = waiting[--waiting_count];
        if (part & IS_FRAME) {
            const struct valued_record *frame = record_in(&store->frames, part & ~IS_FRAME);
            frames[depth++] = frame->value ? frame->value : address_in(frame);
        } else {
            const struct intern_record *run = intern_record(&store->runs, part);
            waiting[waiting_count++] = run->first;
            waiting[waiting_count++] = run->second;
        }
    }
    return depth;
}

static const struct ledger *ledger_in(const struct valued_record *record)
{
    return (const void *)(uintptr_t)(record->value ? record->value : address_in(record));
}

void stack_store_visit(const struct stack_store *store, stack_visitor *visit, void *closure)
{
    static uint64_t frames[STACK_MAX_FRAMES + 1];
    for (uint32_t number = READ_SHARED(store->samples.count); number; number--) {
        const struct valued_record *record = record_in(&store->samples, number);
        struct stack_sample sample = {
            .ledger = ledger_in(record_in(&store->ledgers, record->tag)),
            .frames = frames,
            .depth = read_frames(store, &record->head, frames),
            .weight = READ_SHARED(record->value),
        };
        if (sample.weight)
            visit(closure, &sample);
    }
}

void stack_store_relabel(struct stack_store *store, ledger_changer *change, void *closure)
{
    for (uint32_t number = 1; number <= store->ledgers.count; number++) {
        struct valued_record *record = record_in(&store->ledgers, number);
        record->value = (uintptr_t)change(closure, ledger_in(record));
    }
}

struct parking {
    uintptr_t start, end;
    frame_parker *park;
    void *closure;
    struct page_link *finished;
};

/* A frame is parked only once, so the index need not show it again. */
static struct page_link **park_frame(void *closure, struct page_item item)
{
    struct parking *parking = closure;
    struct valued_record *frame = item.record;
    uint64_t address = address_in(frame);
    if (!frame->value && address >= parking->start && address < parking->end)
        WRITE_SHARED(frame->value, parking->park(parking->closure, address));
    return frame->value ? &parking->finished : NULL;
}

void stack_store_park(struct stack_store *store, uintptr_t start, uintptr_t end, frame_parker *park,
                      void *closure)
{
    struct page_index *index = &store->frames_by_page;
    uint32_t count = READ_SHARED(store->frames.count);
    while (store->indexed_frames < count) {
        struct valued_record *frame = record_in(&store->frames, ++store->indexed_frames);
        page_index_add(index, (struct page_item){.record = frame}, address_in(frame), 0);
    }
    struct parking parking = {start, end, park, closure, NULL};
    if (!index->is_incomplete)
        page_index_visit(index, start, end, park_frame, &parking);
    for (uint32_t number = 1; index->is_incomplete && number <= count; number++)
        park_frame(&parking, (struct page_item){.record = record_in(&store->frames, number)});
    WRITE_SHARED(store->parkings, store->parkings + 1);
}
