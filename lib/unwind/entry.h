/* The records of .eh_frame: a function's entry (FDE) and the part that entries share (CIE). */
#ifndef GMON2_UNWIND_ENTRY_H
#define GMON2_UNWIND_ENTRY_H

#include "reader.h"

struct frame_entry {
    uintptr_t address;
    uintptr_t code_start, code_size;
    struct reader common_program, own_program;
    uint64_t code_factor;
    int64_t data_factor;
    uint8_t return_register;
    uint8_t pointer_encoding;
    bool has_augmentation_data;
    bool is_signal_frame;
};

/* A reader of the contents of the record at this address. The next record starts at its end. */
struct reader frame_record_open(struct checked_memory *memory, uintptr_t address);

/* False if the record at this address is not a sound FDE. */
bool frame_entry_parse(struct checked_memory *memory, uintptr_t address, struct frame_entry *entry);

#endif
