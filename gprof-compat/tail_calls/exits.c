#include "tail_calls/exits.h"

#include <Zydis/Zydis.h>
#include <elf.h>

struct loop {
    uint64_t first, last;
};

struct scan {
    struct exits *exits;
    const uint8_t *code;
    uint64_t start, size;
    bool may_loop_anywhere;

    /* What tells an x86 switch from a call through a pointer. */
    bool has_frame, has_left_frame, follows_addition;
};

/* A function reaches to the next. */
static uint64_t size_of(const struct function *function, uint64_t most)
{
    uint64_t inside = 0, outside = most;
    while (outside - inside > 1) {
        uint64_t middle = inside + (outside - inside) / 2;
        if (binary_function_at(function->binary, function->start + middle) == function)
            inside = middle;
        else
            outside = middle;
    }
    return outside;
}

static void add_jump(struct scan *scan, uint64_t address, struct target target)
{
    GArray *jumps = scan->exits->jumps;
    for (guint i = 0; i < jumps->len; i++) {
        struct target known = g_array_index(jumps, struct jump, i).target;
        if (known.function == target.function && known.import == target.import)
            return;
    }
    g_array_append_vals(jumps, &(struct jump){scan->exits->function, address, target}, 1);
}

static void add_direct_jump(struct scan *scan, uint64_t address, uint64_t destination)
{
    if (destination - scan->start < scan->size) {
        if (destination <= address)
            g_array_append_vals(scan->exits->loops, &(struct loop){destination, address}, 1);
        return;
    }
    struct binary *binary = scan->exits->function->binary;
    struct target target = target_at(binary, destination);
    const struct function *reached = binary_function_at(binary, destination);
    /* A function's cold part is a function here, which is entered anywhere and may jump back. */
    bool is_cold = reached && strstr(reached->symbol, ".cold");
    if (is_cold)
        target = (struct target){.function = reached};
    if (target.function || target.import || (reached && is_glue(reached)))
        add_jump(scan, address, target);
    if (is_cold || !(target.function || target.import))
        scan->exits->may_return = scan->may_loop_anywhere = true;
}

static void add_x86_jump(struct scan *scan, const ZydisDecodedInstruction *jump, uint64_t address)
{
    enum { RIP_RELATIVE = 5 };
    uint64_t next = address + jump->length;
    if (jump->raw.imm[0].is_relative) {
        add_direct_jump(scan, address, next + jump->raw.imm[0].value.s);
    } else if (jump->machine_mode == ZYDIS_MACHINE_MODE_LONG_64 && jump->raw.modrm.mod == 0 &&
               jump->raw.modrm.rm == RIP_RELATIVE) {
        add_jump(scan, address,
                 target_at(scan->exits->function->binary, next + jump->raw.disp.value));
    } else {
        bool is_switch = scan->follows_addition || (scan->has_frame && !scan->has_left_frame);
        if (!is_switch)
            add_jump(scan, address, (struct target){0});
        scan->exits->may_return = scan->may_loop_anywhere = true;
    }
}

static void note_x86_frame(struct scan *scan, const ZydisDecodedInstruction *instruction,
                           uint64_t at)
{
    enum { REGISTER = 3, STACK_POINTER = 4, ENDBR_SIZE = 4 };
    ZydisMnemonic mnemonic = instruction->mnemonic;
    bool adds = mnemonic == ZYDIS_MNEMONIC_ADD && instruction->raw.modrm.mod == REGISTER;
    bool adds_constant = adds && instruction->raw.imm[0].size;
    scan->follows_addition = adds && !adds_constant;
    scan->has_frame |= mnemonic == ZYDIS_MNEMONIC_PUSH && at <= ENDBR_SIZE;
    if (mnemonic == ZYDIS_MNEMONIC_POP || mnemonic == ZYDIS_MNEMONIC_LEAVE ||
        (adds_constant && instruction->raw.modrm.rm == STACK_POINTER))
        scan->has_left_frame = true;
    else if (mnemonic == ZYDIS_MNEMONIC_JMP || mnemonic == ZYDIS_MNEMONIC_RET ||
             mnemonic == ZYDIS_MNEMONIC_CALL)
        scan->has_left_frame = false;
}

static void scan_x86(struct scan *scan, bool is_wide)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, is_wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                     is_wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
    ZydisDecodedInstruction instruction;
    for (uint64_t at = 0; at < scan->size; at += instruction.length) {
        if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, scan->code + at,
                                                        scan->size - at, &instruction))) {
            scan->exits->may_return = scan->may_loop_anywhere = true;
            return;
        }
        ZydisInstructionCategory category = instruction.meta.category;
        if (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR)
            add_x86_jump(scan, &instruction, scan->start + at);
        scan->exits->may_return |= category == ZYDIS_CATEGORY_RET;
        note_x86_frame(scan, &instruction, at);
    }
}

/* Data may decode as a jump, but hardly as one to the very start of a function. */
static void scan_other(struct scan *scan, const struct instruction_set *set)
{
    scan->exits->may_return = scan->may_loop_anywhere = true;
    for (uint64_t at = 0; set && set->decode_jump && at < scan->size; at += set->alignment) {
        uint8_t room[LONGEST_CALL];
        struct call jump = {.address = scan->start + at};
        if (set->decode_jump(padded_code(scan->code + at, scan->size - at, room), &jump))
            add_direct_jump(scan, jump.address, jump.target);
    }
}

const struct exits *exits_of(const struct function *function)
{
    static struct catalog known;
    if (!known.values)
        catalog_init(&known);
    struct exits *exits = catalog_intern(&known, &function, sizeof(void *), sizeof *exits);
    if (exits->jumps)
        return exits;
    exits->jumps = g_array_new(FALSE, FALSE, sizeof(struct jump));
    exits->loops = g_array_new(FALSE, FALSE, sizeof(struct loop));
    size_t most = 0;
    struct scan scan = {exits, code_at(function->binary, function->start, &most),
                        .start = function->start};
    scan.size = scan.code ? size_of(function, most) : 0;
    unsigned machine = function->binary->machine;
    if (scan.code && (machine == EM_X86_64 || machine == EM_386))
        scan_x86(&scan, machine == EM_X86_64);
    else
        scan_other(&scan, instruction_set_of(machine));
    if (scan.may_loop_anywhere)
        g_clear_pointer(&exits->loops, g_array_unref);
    return exits;
}

bool may_repeat(const struct function *function, uint64_t address)
{
    const GArray *loops = exits_of(function)->loops;
    for (guint i = 0; loops && i < loops->len; i++) {
        const struct loop *loop = &g_array_index(loops, struct loop, i);
        if (address >= loop->first && address <= loop->last)
            return true;
    }
    return !loops;
}
