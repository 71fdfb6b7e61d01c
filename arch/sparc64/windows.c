/* A function's register window holds its caller's SP and its return address. The only question is
 * whether interrupted code has a window of its own: a leaf, a prologue and an epilogue have none.
 */
#include "unwind/epilogue.h"

enum { G1 = 1, G5 = 5, O7 = 15 };
enum { OR = 0x02, JMPL = 0x38, RETURN = 0x39, SAVE = 0x3c, RESTORE = 0x3d };

static uint32_t word_at(struct checked_memory *memory, uintptr_t address)
{
    return checked_or_zero(memory, address, 4);
}

static bool is_operation(uint32_t word, unsigned operation)
{
    return word >> 30 == 2 && code_field(word, 19, 6) == operation;
}

static bool is_leaf_return(uint32_t word)
{
    return is_operation(word, JMPL) && code_field(word, 14, 5) == O7;
}

/* An entry has 32 bytes, and begins by putting its offset in %g1. */
static bool is_in_plt(struct checked_memory *memory, uintptr_t pc)
{
    uint32_t first = word_at(memory, pc & -(uintptr_t)32);
    return (first & 0xffc0001f) == 0x03000000 && code_field(first, 0, 22) >= 128;
}

static struct flow follow_branch(uint32_t word, uintptr_t pc)
{
    enum { ALWAYS = 8, TRAP = 0, ON_REGISTER = 3, SETHI = 4 };
    unsigned kind = code_field(word, 22, 3);
    if (kind == TRAP || kind == SETHI)
        return kind == TRAP ? FLOW(DEAD_END) : FLOW(NEXT);
    intptr_t words = kind == ON_REGISTER
                         ? code_signed(code_field(word, 20, 2) << 14 | code_field(word, 0, 14), 16)
                         : code_signed(word, kind % 2 ? 19 : 22);
    return kind != ON_REGISTER && code_field(word, 25, 4) == ALWAYS
               ? FLOW_TO(JUMP, pc + words * 4)
               : FLOW_TO(BRANCH, pc + words * 4);
}

static struct flow follow_call(uint32_t word, uintptr_t pc, struct checked_memory *memory)
{
    uint32_t delayed = word_at(memory, pc + 4);
    if (is_operation(delayed, OR) && code_field(delayed, 25, 5) == O7)
        return FLOW(EXIT); /* a tail call, which puts its return address back */
    /* Even a leaf makes a call to learn its own address. */
    bool comes_straight_back =
        word >> 30 == 1 &&
        is_leaf_return(word_at(memory, pc + (intptr_t)code_signed(word, 30) * 4)) &&
        code_field(word_at(memory, pc + (intptr_t)code_signed(word, 30) * 4 + 4), 14, 5) == O7;
    return comes_straight_back ? FLOW(NEXT) : FLOW(DEAD_END);
}

/* A path exits only where it proves that there is no window. */
struct flow arch_follow_instruction(struct path *path, struct checked_memory *memory)
{
    uintptr_t pc = path->pc;
    uint32_t word = word_at(memory, pc);
    unsigned source = code_field(word, 14, 5);
    path->pc += 4;
    if (word >> 30 == 0)
        return follow_branch(word, pc);
    if (sparc_is_call(word))
        return follow_call(word, pc, memory);
    if (is_operation(word, SAVE) || is_leaf_return(word))
        return FLOW(EXIT);
    if (is_operation(word, JMPL))
        return (source == G1 || source == G5) && is_in_plt(memory, pc) ? FLOW(EXIT) : FLOW(SWITCH);
    return is_operation(word, RESTORE) || is_operation(word, RETURN) ? FLOW(DEAD_END) : FLOW(NEXT);
}

static bool has_window(struct epilogue_search *search, const struct frame *frame,
                       struct checked_memory *memory, struct frame_rules *rules)
{
    if (!frame->interrupted)
        return true;
    /* In a delay slot, the instruction before says what comes next. */
    struct path path = epilogue_start(frame, memory);
    uint32_t before = word_at(memory, path.pc - 4);
    if (is_operation(before, RETURN))
        return false;
    bool is_annulled = code_field(before, 29, 1);
    if (sparc_is_call(before) || is_operation(before, JMPL) ||
        (before >> 30 == 0 && !is_annulled && follow_branch(before, 0).kind == FLOW_JUMP))
        path.pc -= 4;
    return !epilogue_search(search, &path, memory, rules);
}

bool window_rules(struct epilogue_search *search, const struct frame *frame,
                  struct checked_memory *memory, struct frame_rules *rules)
{
    bool is_windowed = has_window(search, frame, memory, rules);
    frame_rules_reset(rules, is_windowed ? SPARC_I6 : ARCH_SP_REGISTER, ARCH_RETURN_REGISTER,
                      false);
    if (is_windowed) {
        rules->cfa_offset = SPARC_STACK_BIAS;
        frame_rules_set(rules, ARCH_SP_REGISTER, RULE_IN_REGISTER, SPARC_I6);
        frame_rules_set(rules, ARCH_RETURN_REGISTER, RULE_IN_REGISTER, SPARC_I7);
        frame_rules_set(rules, SPARC_I6, RULE_AT_OFFSET, SPARC_SLOT_OF_I6);
        frame_rules_set(rules, SPARC_I7, RULE_AT_OFFSET, SPARC_SLOT_OF_I6 + 8);
    }
    return true;
}
