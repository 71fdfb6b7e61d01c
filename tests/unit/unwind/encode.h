/* Writes DWARF's formats for the walk to read. The numbers are the standard's, not the walk's. */
#ifndef ENCODE_H
#define ENCODE_H

#include "runner.h"
#include "unwind/memory.h"

enum { ROUNDS = 3000, PLENTY_OF_WORK = 1000000 };

/* Check records each passed assertion by a system call, which is too slow for these loops. */
#define EXPECT(condition)                                                                          \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("%s", #condition);                                                        \
    } while (0)

extern struct checked_memory memory;
extern uint8_t *cursor;

/* Moves the cursor to the start of an empty buffer, and returns that address. */
uintptr_t begin_bytes(void);

/* Returns a copy of the last bytes written that ends where an unreadable page begins. */
uintptr_t copy_to_edge(size_t size);

uint64_t below(uint64_t limit);

/* Of any sign and number of bits, each as likely. */
uint64_t any_number(void);

void put(uint64_t value, size_t size);
void put_uleb(uint64_t value);
void put_sleb(int64_t value);

/* Each leaves the cursor where the record's program goes, and returns the record's address. */
uintptr_t begin_cie(unsigned code_alignment_factor, int data_alignment_factor);
uintptr_t begin_fde(uintptr_t cie, uintptr_t code_start, uint32_t code_size);
void end_record(uintptr_t record);

void add_reader_tests(TCase *tests);
void add_index_tests(TCase *tests);
void add_rule_tests(TCase *tests);
void add_expression_tests(TCase *tests);
void add_cache_tests(TCase *tests);
void add_short_stack_tests(TCase *tests);

#endif
