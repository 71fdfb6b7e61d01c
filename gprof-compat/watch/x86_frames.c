#include "watch/x86_frames.h"

#include <Zydis/Zydis.h>

#include "watch/remote_memory.h"
#include "watch/unwind_rules.h"

enum {
    MAX_ROWS_BACK = 64,
    DIRECT_CALL_SIZE = 5,
    LONGEST_CALL = 7,
};

struct instruction {
    ZydisDecodedInstruction head;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static bool decode(const uint8_t *code, size_t size, struct instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return code && ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size, &instruction->head,
                                                       instruction->operands));
}

/* The address just after the function's "mov %rsp,%rbp", where a row starts; or 0. */
static uintptr_t find_frame_set_up(struct code_file *file, uintptr_t address)
{
    static const uint8_t MOVE[] = {0x48, 0x89, 0xe5};
    const struct unwind_rules *row = unwind_rules_at(file, address);
    for (unsigned i = 0; row && i < MAX_ROWS_BACK; i++) {
        const uint8_t *code = code_file_bytes(file, row->start - sizeof MOVE, row->start);
        if (code && memcmp(code, MOVE, sizeof MOVE) == 0)
            return row->start;
        const struct unwind_rules *before = unwind_rules_at(file, row->start - 1);
        /* The move may have been put off, or spelt another way. */
        if (before && row->cfa.base == X86_64_RBP && before->cfa.base == X86_64_RSP &&
            before->cfa.offset == 2 * X86_64_WORD)
            return row->start;
        row = before;
    }
    return 0;
}

/* Its first row has nothing on the stack but the return address. */
static uintptr_t find_function_start(struct code_file *file, uintptr_t set_up)
{
    const struct unwind_rules *row = unwind_rules_at(file, set_up - 1);
    for (unsigned i = 0; row && i < MAX_ROWS_BACK; i++) {
        if (row->cfa.base == X86_64_RSP && row->cfa.offset == X86_64_WORD)
            return row->start;
        row = unwind_rules_at(file, row->start - 1);
    }
    return 0;
}

/* Returns how far the instruction lowers rsp. */
static int64_t growth_of(const struct instruction *instruction, bool *is_fixed)
{
    ZydisMnemonic mnemonic = instruction->head.mnemonic;
    const ZydisDecodedOperand *target = &instruction->operands[0], *source = target + 1;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH)
        return X86_64_WORD;
    if (instruction->head.operand_count_visible != 2 ||
        target->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, target->reg.value) !=
            ZYDIS_REGISTER_RSP)
        return 0;
    if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && mnemonic == ZYDIS_MNEMONIC_SUB)
        return source->imm.value.s;
    if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && mnemonic == ZYDIS_MNEMONIC_ADD)
        return -source->imm.value.s;
    /* An epilogue's lea is no growth. gcc may align by writing the lowest byte alone. */
    *is_fixed &= mnemonic == ZYDIS_MNEMONIC_LEA;
    return 0;
}

static struct frame_shape measure_frame(struct code_file *file, uintptr_t address)
{
    uintptr_t set_up = find_frame_set_up(file, address);
    const uint8_t *code = set_up ? code_file_bytes(file, set_up, address) : NULL;
    if (!code)
        return (struct frame_shape){0};
    struct frame_shape shape = {{file, find_function_start(file, set_up)}, .is_fixed = true};
    bool is_in_prologue = true;
    struct instruction instruction;
    for (size_t at = 0, size = address - set_up; decode(code + at, size - at, &instruction);
         at += instruction.head.length) {
        int64_t growth = growth_of(&instruction, &shape.is_fixed);
        is_in_prologue &=
            growth >= 0 && instruction.head.meta.branch_type == ZYDIS_BRANCH_TYPE_NONE;
        if (is_in_prologue)
            shape.least_size += growth;
        /* Arguments on the stack, or a loop that probes a large frame. */
        else if (growth > 0)
            shape.is_fixed = false;
    }
    return shape;
}

const struct frame_shape *frame_shape_at(struct code_place place)
{
    struct frame_shape *shape =
        g_hash_table_lookup(place.file->frame_shapes, (void *)place.address);
    if (!shape) {
        shape = g_new(struct frame_shape, 1);
        *shape = measure_frame(place.file, place.address);
        g_hash_table_insert(place.file->frame_shapes, (void *)place.address, shape);
    }
    return shape;
}

/* The code at a run-time address, as the linker left it. */
static const uint8_t *code_at(struct address_space *space, uintptr_t address, size_t size)
{
    struct code_place place = address_space_guess(space, address);
    return place.file ? code_file_bytes(place.file, place.address, place.address + size) : NULL;
}

/* Where a call or jump that ends at this address leads; 0 if that depends on a register. */
static uintptr_t target_of(struct address_space *space, const struct instruction *branch,
                           uintptr_t end)
{
    const ZydisDecodedOperand *operand = branch->operands;
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return end + operand->imm.value.s;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP)
        return remote_pointer(space->reader.thread, end + operand->mem.disp.value);
    return 0;
}

static uintptr_t behind_plt(struct address_space *space, uintptr_t target)
{
    enum { LEAST_STUB_SIZE = 8 };
    struct instruction next;
    for (uintptr_t at = target;
         decode(code_at(space, at, LEAST_STUB_SIZE), LEAST_STUB_SIZE, &next);) {
        at += next.head.length;
        if (next.head.mnemonic == ZYDIS_MNEMONIC_JMP)
            return target_of(space, &next, at);
        if (next.head.mnemonic != ZYDIS_MNEMONIC_ENDBR64)
            break;
    }
    return target;
}

static bool is_at(struct address_space *space, uintptr_t address, struct code_place function)
{
    struct code_place place = address_space_guess(space, address);
    return place.file == function.file && place.address == function.address;
}

static enum call_fit fit_of_call(struct address_space *space, uintptr_t end, size_t size,
                                 const uint8_t *code, struct code_place function)
{
    struct instruction call;
    if ((*code != 0xff && (*code != 0xe8 || size != DIRECT_CALL_SIZE)) ||
        !decode(code, size, &call) || call.head.mnemonic != ZYDIS_MNEMONIC_CALL ||
        call.head.length != size)
        return NO_CALL;
    uintptr_t target = target_of(space, &call, end);
    if (*code == 0xe8 && !code_at(space, target, 1))
        return NO_CALL;
    if (!target || !function.address)
        return MAY_CALL_IT;
    if (is_at(space, target, function))
        return CALLS_IT;
    target = behind_plt(space, target);
    return !target ? MAY_CALL_IT : is_at(space, target, function) ? CALLS_IT : CALLS_ANOTHER;
}

static enum call_fit fit_of_calls(struct address_space *space, uintptr_t end,
                                  struct code_place function)
{
    const uint8_t *code = code_at(space, end - LONGEST_CALL, LONGEST_CALL);
    enum call_fit fit = NO_CALL;
    /* The end of a long call may look like a short one. */
    for (size_t size = LONGEST_CALL; code && size >= 2 && fit == NO_CALL; size--)
        fit = fit_of_call(space, end, size, code + LONGEST_CALL - size, function);
    return fit;
}

bool is_fiber_end(struct address_space *space, uintptr_t address)
{
    static const uint8_t END_BRANCH[] = {0xf3, 0x0f, 0x1e, 0xfa};
    static const uint8_t SWITCH_STACK[] = {0x48, 0x89, 0xdc}; /* mov %rbx,%rsp */
    const uint8_t *code = code_at(space, address, sizeof END_BRANCH + sizeof SWITCH_STACK);
    if (code && memcmp(code, END_BRANCH, sizeof END_BRANCH) == 0)
        code += sizeof END_BRANCH;
    return code && memcmp(code, SWITCH_STACK, sizeof SWITCH_STACK) == 0 &&
           fit_of_calls(space, address, (struct code_place){0}) == NO_CALL;
}

enum call_fit fit_of_return(struct address_space *space, uintptr_t address,
                            struct code_place function)
{
    struct code_place caller = address_space_guess(space, address - 1);
    if (!caller.file)
        return NO_CALL;
    enum call_fit fit = fit_of_calls(space, address, function);
    if (fit != NO_CALL)
        return fit;
    /* Nothing calls a signal handler or a fiber. */
    const struct unwind_rules *rules = unwind_rules_at(caller.file, caller.address);
    return (rules && rules->is_signal_frame) || is_fiber_end(space, address) ? MAY_CALL_IT
                                                                             : NO_CALL;
}
