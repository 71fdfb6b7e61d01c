#include "fde.h"

#include "port.h"

enum { MAX_AUGMENTATION_LETTERS = 8 };

struct reader cfi_record_open(struct checked_memory *memory, uintptr_t address)
{
    struct reader record = reader_at(memory, address);
    uint64_t length = reader_unsigned(&record, 4);
    reader_limit(&record, length == UINT32_MAX ? reader_unsigned(&record, 8) : length);
    return record;
}

/* Each letter after the leading 'z' describes an item of the data. */
static bool parse_augmentation(struct reader *letters, struct reader *cie, struct fde *fde)
{
    uint64_t size = reader_uleb(cie);
    struct reader data = *cie;
    reader_limit(&data, size);
    reader_skip(cie, size);
    for (;;) {
        switch (reader_unsigned(letters, 1)) {
        case 'R':
            fde->pointer_encoding = reader_unsigned(&data, 1);
            break;
        case 'P': /* personality routine */
            reader_pointer(&data, reader_unsigned(&data, 1) & POINTER_FORMAT_MASK);
            break;
        case 'L': /* encoding of exception tables */
            reader_skip(&data, 1);
            break;
        case 'S':
            fde->is_signal_frame = true;
            break;
        case 'B': /* pointer authentication key */
        case 'G': /* tagged stack */
            break;
        default: /* the end, or a letter whose data has an unknown size */
            return !data.failed;
        }
    }
}

static bool parse_cie(struct checked_memory *memory, uintptr_t address, struct fde *fde)
{
    struct reader cie = cfi_record_open(memory, address);
    uint64_t id = reader_unsigned(&cie, 4);
    uint64_t version = reader_unsigned(&cie, 1);
    if (id != 0 || (version != 1 && version != 3 && version != 4))
        return false;

    struct reader letters = cie;
    while (reader_unsigned(&cie, 1) != 0)
        if (cie.at - letters.at > MAX_AUGMENTATION_LETTERS)
            return false;
    if (version == 4)
        reader_skip(&cie, 2); /* sizes of an address and a segment */
    fde->code_alignment_factor = reader_uleb(&cie);
    fde->data_alignment_factor = reader_sleb(&cie);
    fde->return_register =
        arch_register_index(version == 1 ? reader_unsigned(&cie, 1) : reader_uleb(&cie));
    fde->pointer_encoding = POINTER_WORD;
    fde->is_signal_frame = false;

    uint64_t first_letter = reader_unsigned(&letters, 1);
    fde->has_augmentation_data = first_letter == 'z';
    if (first_letter && !(first_letter == 'z' && parse_augmentation(&letters, &cie, fde)))
        return false;
    fde->cie_instructions = cie;
    return !cie.failed && fde->return_register != NO_REGISTER;
}

bool fde_parse(struct checked_memory *memory, uintptr_t address, struct fde *fde)
{
    struct reader record = cfi_record_open(memory, address);
    uintptr_t origin = record.at;
    uint64_t cie_pointer = reader_unsigned(&record, 4);
    if (cie_pointer == 0 || !parse_cie(memory, origin - cie_pointer, fde))
        return false;
    fde->address = address;
    fde->code_start = reader_pointer(&record, fde->pointer_encoding);
    fde->code_size = reader_pointer(&record, fde->pointer_encoding & POINTER_FORMAT_MASK);
    if (fde->has_augmentation_data)
        reader_skip(&record, reader_uleb(&record));
    fde->instructions = record;
    return !record.failed;
}
