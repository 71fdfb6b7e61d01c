#include "plan/unwind_entries.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>

enum { DWARF_RSP = 7, DWARF_RETURN_ADDRESS = 16 };

struct cursor {
    const uint8_t *next, *end;
    uint64_t address; /* of next */
    bool has_failed;
};

static uint64_t take_fixed(struct cursor *cursor, size_t size, bool is_signed)
{
    uint64_t value = 0;
    cursor->has_failed |= (size_t)(cursor->end - cursor->next) < size;
    if (cursor->has_failed)
        return 0;
    memcpy(&value, cursor->next, size);
    cursor->next += size;
    cursor->address += size;
    uint64_t sign = is_signed ? UINT64_C(1) << (8 * size - 1) : 0;
    return (value ^ sign) - sign;
}

static uint64_t take_uleb128(struct cursor *cursor)
{
    uint64_t value = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80; shift += 7)
        value |= ((byte = take_fixed(cursor, 1, false)) & 0x7f) << shift % 64;
    return value;
}

static uint64_t take_encoded(struct cursor *cursor, unsigned encoding)
{
    static const uint8_t SIZES[8] = {
        [DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8};
    uint64_t place = cursor->address;
    unsigned form = encoding & 0x0f, base = encoding & 0x70;
    cursor->has_failed |=
        (form != DW_EH_PE_uleb128 && !SIZES[form & 7]) || (base && base != DW_EH_PE_pcrel);
    if (cursor->has_failed)
        return 0;
    uint64_t value = form == DW_EH_PE_uleb128
                         ? take_uleb128(cursor)
                         : take_fixed(cursor, SIZES[form & 7], form & DW_EH_PE_signed);
    return value && base ? value + place : value;
}

static bool read_landing_pads(const struct image *image, uint64_t table, uint64_t start,
                              GArray *pads)
{
    struct cursor cursor = {.address = table};
    size_t size = image_bytes_at(image, table, &cursor.next);
    if (!size)
        return false;
    cursor.end = cursor.next + size;
    unsigned encoding = take_fixed(&cursor, 1, false);
    uint64_t base = encoding == DW_EH_PE_omit ? start : take_encoded(&cursor, encoding);
    if (take_fixed(&cursor, 1, false) != DW_EH_PE_omit)
        take_uleb128(&cursor); /* where the types are */
    encoding = take_fixed(&cursor, 1, false);
    uint64_t length = take_uleb128(&cursor);
    for (uint64_t first = cursor.address; cursor.address - first < length && !cursor.has_failed;) {
        struct landing_pad pad = {.calls_start = start + take_encoded(&cursor, encoding)};
        pad.calls_end = pad.calls_start + take_encoded(&cursor, encoding);
        pad.address = base + take_encoded(&cursor, encoding);
        take_uleb128(&cursor); /* the action */
        if (pad.address != base)
            g_array_append_val(pads, pad);
    }
    return !cursor.has_failed;
}

struct encodings {
    unsigned address, table;
};

static struct encodings encodings_of(const Dwarf_CIE *cie)
{
    struct encodings found = {DW_EH_PE_absptr, DW_EH_PE_omit};
    struct cursor cursor = {cie->augmentation_data, cie->augmentation_data, 0, false};
    if (cie->augmentation[0] != 'z')
        return found;
    cursor.end += cie->augmentation_data_size;
    for (const char *letter = cie->augmentation + 1; *letter; letter++) {
        if (*letter == 'R')
            found.address = take_fixed(&cursor, 1, false);
        else if (*letter == 'L')
            found.table = take_fixed(&cursor, 1, false);
        else if (*letter == 'P')
            take_encoded(&cursor, take_fixed(&cursor, 1, false));
    }
    return found;
}

static enum first_frame first_frame_at(Dwarf_CFI *cfi, uint64_t address)
{
    g_autofree Dwarf_Frame *frame = NULL;
    if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame) != 0)
        return FRAME_OTHER;
    Dwarf_Op room[3], *rule = NULL;
    size_t size = 0;
    bool is_signal = false;
    dwarf_frame_info(frame, NULL, NULL, &is_signal);
    if (is_signal || (dwarf_frame_register(frame, DWARF_RETURN_ADDRESS, room, &rule, &size) == 0 &&
                      rule == room && !size))
        return FRAME_OUTERMOST;
    bool is_of_call = dwarf_frame_cfa(frame, &rule, &size) == 0 && size == 1 &&
                      rule->atom == DW_OP_bregx && rule->number == DWARF_RSP && rule->number2 == 8;
    return is_of_call ? FRAME_OF_CALL : FRAME_OTHER;
}

GArray *unwind_entries_read(const struct image *image, GArray *pads)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(struct unwind_entry));
    const struct section *section = image_section_named(image, ".eh_frame");
    if (!section)
        return entries;
    Elf_Data data = {.d_buf = section->bytes, .d_size = section->header.sh_size};
    Dwarf_CFI *cfi = dwarf_getcfi_elf(image->elf);
    const unsigned char *ident = image->header.e_ident;
    Dwarf_CFI_Entry record, cie;
    for (Dwarf_Off at = 0, next = 0, unused = 0;
         dwarf_next_cfi(ident, &data, true, at, &next, &record) == 0; at = next) {
        if (dwarf_cfi_cie_p(&record) ||
            dwarf_next_cfi(ident, &data, true, record.fde.CIE_pointer, &unused, &cie) != 0 ||
            !dwarf_cfi_cie_p(&cie))
            continue;
        struct encodings encodings = encodings_of(&cie.cie);
        struct cursor cursor = {record.fde.start, record.fde.end,
                                section->header.sh_addr + (record.fde.start - section->bytes),
                                false};
        struct unwind_entry entry = {.start = take_encoded(&cursor, encodings.address)};
        entry.end = entry.start + take_encoded(&cursor, encodings.address & 0x0f);
        if (cursor.has_failed || entry.end <= entry.start)
            continue;
        if (encodings.table != DW_EH_PE_omit) {
            take_uleb128(&cursor); /* the size of what follows */
            uint64_t table = take_encoded(&cursor, encodings.table);
            entry.has_unread_pads =
                cursor.has_failed || (table && !read_landing_pads(image, table, entry.start, pads));
        }
        entry.first_frame = first_frame_at(cfi, entry.start);
        g_array_append_val(entries, entry);
    }
    dwarf_cfi_end(cfi);
    return entries;
}
