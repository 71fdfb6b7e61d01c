#include "entry.h"

#include "port.h"

enum { MAX_AUGMENTATION_LETTERS = 8 };

struct reader frame_record_open(struct checked_memory *memory, uintptr_t address)
{
    struct reader record = reader_at(memory, address);
    uint64_t length = reader_unsigned(&record, 4);
    reader_limit(&record, length == UINT32_MAX ? reader_unsigned(&record, 8) : length);
    return record;
}

/* Each letter after the leading 'z' describes an item of the data. */
static bool parse_augmentation(struct reader *letters, struct reader *common,
                               struct frame_entry *entry)
{
    uint64_t size = reader_uleb(common);
    struct reader data = *common;
    reader_limit(&data, size);
    reader_skip(common, size);
    for (;;) {
        switch (reader_unsigned(letters, 1)) {
        case 'R':
            entry->pointer_encoding = reader_unsigned(&data, 1);
            break;
        case 'P': /* personality routine */
            reader_pointer(&data, reader_unsigned(&data, 1) & POINTER_FORMAT_MASK);
            break;
        case 'L': /* encoding of exception tables */
            reader_skip(&data, 1);
            break;
        case 'S':
            entry->is_signal_frame = true;
            break;
        case 'B': /* pointer authentication key */
        case 'G': /* tagged stack */
            break;
        default: /* the end, or a letter whose data has an unknown size */
            return !data.failed;
        }
    }
}

static bool parse_common_part(struct checked_memory *memory, uintptr_t address,
                              struct frame_entry *entry)
{
    struct reader common = frame_record_open(memory, address);
    uint64_t id = reader_unsigned(&common, 4);
    uint64_t version = reader_unsigned(&common, 1);
    if (id != 0 || (version != 1 && version != 3 && version != 4))
        return false;

    struct reader letters = common;
    while (reader_unsigned(&common, 1) != 0)
        if (common.at - letters.at > MAX_AUGMENTATION_LETTERS)
            return false;
    if (version == 4)
        reader_skip(&common, 2); /* sizes of an address and a segment */
    entry->code_factor = reader_uleb(&common);
    entry->data_factor = reader_sleb(&common);
    uint64_t return_register = version == 1 ? reader_unsigned(&common, 1) : reader_uleb(&common);
    entry->return_register = return_register;
    entry->pointer_encoding = POINTER_WORD;
    entry->is_signal_frame = false;

    uint64_t first_letter = reader_unsigned(&letters, 1);
    entry->has_augmentation_data = first_letter == 'z';
    if (first_letter && !(first_letter == 'z' && parse_augmentation(&letters, &common, entry)))
        return false;
    entry->common_program = common;
    return !common.failed && return_register < ARCH_REGISTER_COUNT;
}

bool frame_entry_parse(struct checked_memory *memory, uintptr_t address, struct frame_entry *entry)
{
    struct reader own = frame_record_open(memory, address);
    uintptr_t origin = own.at;
    uint64_t back_to_common = reader_unsigned(&own, 4);
    if (back_to_common == 0 || !parse_common_part(memory, origin - back_to_common, entry))
        return false;
    entry->address = address;
    entry->code_start = reader_pointer(&own, entry->pointer_encoding);
    entry->code_size = reader_pointer(&own, entry->pointer_encoding & POINTER_FORMAT_MASK);
    if (entry->has_augmentation_data)
        reader_skip(&own, reader_uleb(&own));
    entry->own_program = own;
    return !own.failed;
}
