#include "plan/moves.h"

#include "plan/instructions.h"

/* A fault in the jump that stands for the call would find the stack one word off. */
static bool describe_call(const struct instruction *call, struct moved_instruction *moved)
{
    enum { REGISTER_MODE = 3, RSP = 4 };
    const ZydisDecodedInstructionRaw *raw = &call->decoded.raw;
    moved->kind = MOVE_CALL;
    moved->opcode_at = is_direct_branch(call) ? raw->imm[0].offset - 1 : raw->modrm.offset;
    return moved->distance_at || (raw->modrm.mod == REGISTER_MODE && raw->modrm.rm != RSP);
}

static bool describe(const struct instruction *next, struct moved_instruction *moved)
{
    const ZydisDecodedInstruction *decoded = &next->decoded;
    ZydisInstructionCategory category = decoded->meta.category;
    bool is_branch = decoded->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
    *moved = (struct moved_instruction){.size = decoded->length};
    /* The kernel would see, and pass on, an address in the stub. */
    if (category == ZYDIS_CATEGORY_SYSCALL || category == ZYDIS_CATEGORY_INTERRUPT ||
        decoded->mnemonic == ZYDIS_MNEMONIC_XBEGIN ||
        decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
        (is_branch && (decoded->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE)) ||
        (has_operand_by_rip(next) && (decoded->attributes & ZYDIS_ATTRIB_HAS_ADDRESSSIZE)))
        return false;
    if (has_operand_by_rip(next))
        moved->distance_at = decoded->raw.disp.offset;
    else if (is_direct_branch(next) && decoded->raw.imm[0].size == 32)
        moved->distance_at = decoded->raw.imm[0].offset;
    else if (is_direct_branch(next))
        moved->kind = is_jump(next) ? MOVE_SHORT_JUMP : MOVE_SHORT_BRANCH;
    return !is_call(next) || describe_call(next, moved);
}

/* No label lies before such an instruction: each pass would use more stack. */
static bool builds_frame(const struct instruction *next)
{
    enum { REGISTER_MODE = 3, RSP = 4, RBP = 5, MOVE_TO_OPERAND = 0x89 };
    const ZydisDecodedInstruction *decoded = &next->decoded;
    const ZydisDecodedInstructionRaw *raw = &decoded->raw;
    bool has_low_registers = (decoded->attributes & ZYDIS_ATTRIB_HAS_REX) && !raw->rex.B &&
                             !raw->rex.R && raw->modrm.mod == REGISTER_MODE;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_SUB)
        return has_low_registers && raw->modrm.rm == RSP && raw->imm[0].size;
    if (decoded->mnemonic == ZYDIS_MNEMONIC_MOV)
        return has_low_registers && decoded->opcode == MOVE_TO_OPERAND && raw->modrm.reg == RSP &&
               raw->modrm.rm == RBP;
    return decoded->mnemonic == ZYDIS_MNEMONIC_PUSH;
}

/* Whether the frame is still being built at the last instruction that starts before `end`, or
 * after it with no branch between. */
static bool is_prologue(const struct survey *survey, const struct routine *routine, uint64_t end)
{
    struct instruction next;
    struct code_walk walk = walk_from(survey, routine->start, routine->end);
    while (walk_next(&walk, &next) && next.decoded.meta.branch_type == ZYDIS_BRANCH_TYPE_NONE)
        if (next.end >= end && builds_frame(&next))
            return true;
    return false;
}

static unsigned marks_between(const struct survey *survey, uint64_t start, uint64_t end)
{
    unsigned marks = 0;
    for (; start < end; start++)
        marks |= marks_at(survey, start);
    return marks;
}

/* Something that jumps into padding runs through the rest of it. */
static bool is_free_padding(const struct survey *survey, uint64_t start, uint64_t end)
{
    for (uint64_t at = start; at < end; at++)
        if ((marks_at(survey, at) & (MARK_PADDING | MARKS_OF_USE)) != MARK_PADDING)
            return false;
    const struct routine *before = NULL;
    while (!(before = routine_at(survey, --start)))
        if (marks_at(survey, start) & MARKS_OF_USE)
            return false;
    return before->doubt != DOUBT_HOLDS_DATA;
}

static void take_padding(struct survey *survey, uint64_t start, uint64_t end)
{
    for (; start < end; start++)
        survey->marks[start - survey->image->code_start] &= ~MARK_PADDING;
}

static enum doubt judge_ways_in(const struct survey *survey, const struct routine *routine,
                                const struct planned_tap *tap, uint64_t end)
{
    unsigned at_start = marks_at(survey, routine->start) | marks_at(survey, tap->address);
    unsigned within = marks_between(survey, tap->address + 1, end);
    if ((at_start | within) & MARK_READ)
        return DOUBT_HOLDS_DATA;
    if (at_start & MARK_LOOPED_TO)
        return DOUBT_LOOP_AT_START;
    bool is_one_instruction = !tap->skipped && tap->instruction_count == 1;
    if (within & MARKS_OF_USE || (routine->has_unknown_targets && routine->has_indirect_jump &&
                                  !is_one_instruction && !is_prologue(survey, routine, end)))
        return DOUBT_BRANCH_INTO_START;
    return DOUBT_NONE;
}

/* Gives where the instructions that make way end, which may be short of `size` if they leave. */
static enum doubt choose(const struct survey *survey, const struct routine *routine, size_t size,
                         struct planned_tap *tap, uint64_t *end)
{
    struct instruction next;
    struct code_walk walk = walk_from(survey, routine->start, routine->end), ahead = walk;
    if (walk_next(&ahead, &next) && next.decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
        walk = ahead;
    *tap = (struct planned_tap){walk.address, .kept = walk.address - routine->start,
                                .falls_through = true};
    bool has_called = false;
    while (walk.address - tap->address < size && tap->falls_through) {
        if (!walk_next(&walk, &next))
            return DOUBT_TOO_SHORT;
        if (next.decoded.mnemonic == ZYDIS_MNEMONIC_NOP && !tap->instruction_count) {
            tap->skipped += next.decoded.length;
            continue;
        }
        if (!describe(&next, &tap->instructions[tap->instruction_count++]))
            return DOUBT_CANNOT_MOVE;
        has_called = is_call(&next);
        tap->falls_through = !never_goes_on(&next) && !has_called;
    }
    *end = walk.address;
    /* The callee returns to there. */
    if (has_called && *end < tap->address + size)
        return DOUBT_BRANCH_INTO_START;
    return judge_ways_in(survey, routine, tap, MAX(*end, MIN(tap->address + size, routine->end)));
}

static enum doubt make_way(struct survey *survey, const struct routine *routine, size_t size,
                           struct planned_tap *tap)
{
    uint64_t end = 0;
    enum doubt doubt = choose(survey, routine, size, tap, &end);
    if (doubt || end >= tap->address + size)
        return doubt;
    if (!is_free_padding(survey, end, tap->address + size))
        return DOUBT_TOO_SHORT;
    take_padding(survey, end, tap->address + size);
    return DOUBT_NONE;
}

enum doubt plan_jump(struct survey *survey, const struct routine *routine, struct planned_tap *tap)
{
    return make_way(survey, routine, JUMP_SIZE, tap);
}

enum doubt plan_hop(struct survey *survey, const struct routine *routine, struct planned_tap *tap)
{
    enum doubt doubt = make_way(survey, routine, SHORT_JUMP_SIZE, tap);
    for (int distance = INT8_MIN; !doubt && distance <= INT8_MAX; distance++) {
        uint64_t room = (int64_t)tap->address + SHORT_JUMP_SIZE + distance;
        if (is_free_padding(survey, room, room + JUMP_SIZE)) {
            take_padding(survey, room, room + JUMP_SIZE);
            tap->hops = true;
            tap->hop_distance = (int8_t)distance;
            return DOUBT_NONE;
        }
    }
    return doubt ? doubt : DOUBT_TOO_SHORT;
}
