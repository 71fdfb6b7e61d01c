/* Sampled stacks and their weights, with each run of frames that recurs stored once.
 *
 * Every frame gets a number. So does every pair of neighbours, every pair of such pairs, and so on,
 * counted from the outermost frame. Stacks thus share equal runs even after they have parted:
 *
 *      main  a    b  c    d  e    f  g          main  a    x  y    d  e    f  g
 *         \ /     \ /     \ /     \ /              \ /     \ /     \ /     \ /
 *          1       2       4       5                1       7       4       5
 *           \__3__/         \__6__/                  \__8__/         \__6__/
 *          sample (3, 6): weight                    sample (8, 6): weight
 *
 * One thread adds, with signals blocked. Holders of the profile lock may read and park
 * meanwhile. */
#ifndef GMON2_STACK_STORE_H
#define GMON2_STACK_STORE_H

#include "intern_table.h"
#include "page_index.h"
#include "unwind/short_stack.h"

struct ledger;

/* Frames are innermost first. The ledger only gives the sample its labels. */
struct stack_sample {
    const struct ledger *ledger;
    const uint64_t *frames;
    size_t depth;
    uint64_t weight;
};

/* The last stack that was added. The next one's outer frames are mostly the same, and then need no
 * lookup. */
struct last_stack {
    size_t depth;
    unsigned parkings;                     /* the store's, when it was added */
    uint64_t frames[STACK_MAX_FRAMES + 1]; /* outermost first */
    /* The numbers of its frames, then of their pairs, and so on. Each level has a fixed place. */
    uint32_t parts[2 * STACK_MAX_FRAMES + 8];
};

struct stack_store {
    struct arena arena; /* the store itself lies in it too */
    struct stack_store *next;
    size_t counted_bytes; /* its share of the process's total */
    bool is_for_window;   /* which total that is */

    struct intern_table frames;  /* an address, tagged with a library: the parked address or 0 */
    struct intern_table runs;    /* the numbers of the outer and the inner part */
    struct intern_table ledgers; /* a ledger: the one to report, which a move changes */
    struct intern_table samples; /* as a run, tagged with a ledger's number: weight */

    struct page_index frames_by_page;
    uint32_t indexed_frames;
    unsigned parkings;

    struct last_stack last;
};

/* NULL if memory has run out. */
struct stack_store *stack_store_new(void);
void stack_store_release(struct stack_store *store);
size_t stack_store_bytes(const struct stack_store *store);

/* Returns false, and adds no weight, if it needs more memory and may not or cannot have it. */
bool stack_store_add(struct stack_store *store, const struct stack_sample *sample, bool may_grow);

typedef void stack_visitor(void *closure, const struct stack_sample *sample);
void stack_store_visit(const struct stack_store *store, stack_visitor *visit, void *closure);

/* Replaces each sample's ledger. The store cannot be added to afterwards. */
typedef const struct ledger *ledger_changer(void *closure, const struct ledger *ledger);
void stack_store_relabel(struct stack_store *store, ledger_changer *change, void *closure);

/* From now on, the frames so far in this range of code read as what `park` returns for them. If it
 * returns 0, the frame stays as it is. */
typedef uint64_t frame_parker(void *closure, uint64_t address);
void stack_store_park(struct stack_store *store, uintptr_t start, uintptr_t end, frame_parker *park,
                      void *closure);

#endif
