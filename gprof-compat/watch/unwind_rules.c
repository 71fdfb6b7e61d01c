#include "watch/unwind_rules.h"

#include <dwarf.h>
#include <stdlib.h>

/* Covers what compilers and glibc write, but for the PLT, where no thread blocks. */
static struct unwind_value value_of(const Dwarf_Op *operations, size_t count, bool is_address)
{
    struct unwind_value value = {.base = BASE_UNKNOWN};
    for (const Dwarf_Op *operation = operations; operation < operations + count; operation++) {
        unsigned atom = operation->atom;
        if (atom == DW_OP_call_frame_cfa) {
            value = (struct unwind_value){.base = BASE_CFA};
        } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
            value = (struct unwind_value){atom - DW_OP_breg0, 0, (int32_t)operation->number};
        } else if ((atom == DW_OP_bregx || atom == DW_OP_regx) &&
                   operation->number < FOLLOWED_REGISTERS) {
            value = (struct unwind_value){operation->number, 0, (int32_t)operation->number2};
            is_address &= atom == DW_OP_bregx;
        } else if (atom == DW_OP_plus_uconst && !value.loads) {
            value.offset += (int32_t)operation->number;
        } else if (atom == DW_OP_deref) {
            value.loads++;
        } else if (atom == DW_OP_stack_value) {
            is_address = false;
        } else {
            return (struct unwind_value){.base = BASE_UNKNOWN};
        }
    }
    value.loads += is_address;
    return value;
}

static struct unwind_rules *decode(Dwarf_Frame *frame)
{
    Dwarf_Addr start = 0;
    bool is_signal_frame = false;
    int return_register = dwarf_frame_info(frame, &start, NULL, &is_signal_frame);
    Dwarf_Op room[3], *operations = NULL;
    size_t count = 0;
    if (return_register < 0 || return_register >= FOLLOWED_REGISTERS ||
        dwarf_frame_cfa(frame, &operations, &count) != 0)
        return NULL;
    struct unwind_rules *rules =
        g_malloc0(sizeof *rules + FOLLOWED_REGISTERS * sizeof *rules->saved);
    rules->start = start;
    rules->cfa = value_of(operations, count, false);
    rules->return_register = return_register;
    rules->is_signal_frame = is_signal_frame;
    for (int number = 0; number < FOLLOWED_REGISTERS; number++) {
        if (dwarf_frame_register(frame, number, room, &operations, &count) != 0)
            continue;
        if (count)
            rules->saved[rules->saved_count++] =
                (struct saved_register){number, value_of(operations, count, true)};
        /* That is how libdw says "undefined". */
        else if (operations && number == return_register)
            rules->is_outermost = true;
    }
    return g_realloc(rules, sizeof *rules + rules->saved_count * sizeof *rules->saved);
}

const struct unwind_rules *unwind_rules_at(struct code_file *file, uintptr_t address)
{
    void *rules = NULL;
    if (!file || !file->unwind_data ||
        g_hash_table_lookup_extended(file->rules, (void *)address, NULL, &rules))
        return rules;
    Dwarf_Frame *frame = NULL;
    if (dwarf_cfi_addrframe(file->unwind_data, address, &frame) == 0)
        rules = decode(frame);
    free(frame);
    g_hash_table_insert(file->rules, (void *)address, rules);
    return rules;
}
