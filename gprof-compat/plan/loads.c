/* Without a PLT, a compiler may load an import into a register and call it from there. That load
 * can give the exit's address instead, if nothing else is done with the register. */
#include "plan/instructions.h"

#include "support/order.h"

enum { MOST_INSTRUCTIONS = 4096 }; /* for one load. It keeps the work linear. */

struct trail {
    const struct survey *survey;
    ZydisRegister holder;
    GArray *starts; /* of uint64_t: where the value is yet to be followed */
    GHashTable *seen;
    bool is_called, escapes;
    bool is_lost; /* it may do either */
};

static int by_call(const void *pad, const void *address)
{
    const struct landing_pad *calls = pad;
    uint64_t call = *(const uint64_t *)address;
    return call >= calls->calls_end ? -1 : call < calls->calls_start;
}

static bool survives_calls(ZydisRegister holder)
{
    return holder == ZYDIS_REGISTER_RBX || holder == ZYDIS_REGISTER_RBP ||
           holder >= ZYDIS_REGISTER_R12;
}

static bool is_holder(const struct trail *trail, ZydisRegister part)
{
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part) == trail->holder;
}

/* Returns whether the register has the value afterwards. */
static bool follow_operands(struct trail *trail, const struct instruction *next,
                            const ZydisDecodedOperand *operands)
{
    bool is_kept = true;
    bool clears = next->decoded.mnemonic == ZYDIS_MNEMONIC_XOR &&
                  operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER && operands[0].size >= 32 &&
                  operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                  operands[0].reg.value == operands[1].reg.value;
    for (const ZydisDecodedOperand *each = operands; each < operands + next->decoded.operand_count;
         each++) {
        if (each->type == ZYDIS_OPERAND_TYPE_MEMORY)
            trail->escapes |= is_holder(trail, each->mem.base) || is_holder(trail, each->mem.index);
        if (each->type != ZYDIS_OPERAND_TYPE_REGISTER || !is_holder(trail, each->reg.value))
            continue;
        trail->escapes |= !clears && (each->actions & ZYDIS_OPERAND_ACTION_MASK_READ);
        is_kept &= !(each->actions & ZYDIS_OPERAND_ACTION_WRITE) || each->size < 32;
    }
    return is_kept;
}

/* Returns whether the value goes on to the next instruction. */
static bool follow(struct trail *trail, struct instruction *next)
{
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderDecodeOperands(&trail->survey->decoder, &next->context, &next->decoded, operands,
                               next->decoded.operand_count);
    bool calls_it = (is_call(next) || is_jump(next)) &&
                    operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                    operands[0].reg.value == trail->holder;
    trail->is_called |= calls_it;
    if (!calls_it && !is_filler(next) && !follow_operands(trail, next, operands))
        return false;
    if (!survives_calls(trail->holder) && (calls_it || is_call(next))) {
        /* It may be an argument too. */
        trail->escapes |= !calls_it || (trail->holder != ZYDIS_REGISTER_RAX &&
                                        trail->holder != ZYDIS_REGISTER_R11);
        return false;
    }
    guint index = 0;
    GArray *pads = trail->survey->landing_pads;
    if (is_call(next) && g_array_binary_search(pads, &next->address, by_call, &index))
        g_array_append_val(trail->starts, g_array_index(pads, struct landing_pad, index).address);
    if (!is_call(next) && is_direct_branch(next))
        g_array_append_vals(trail->starts, &(uint64_t){branch_target(next)}, 1);
    else if (is_jump(next))
        trail->is_lost = true;
    else if (next->decoded.mnemonic == ZYDIS_MNEMONIC_RET ||
             next->decoded.meta.category == ZYDIS_CATEGORY_SYSCALL)
        trail->escapes = true;
    return !never_goes_on(next);
}

static void follow_from(struct trail *trail, uint64_t start)
{
    const struct routine *routine = routine_at(trail->survey, start);
    if (!routine || routine->doubt == DOUBT_HOLDS_DATA ||
        !(marks_at(trail->survey, start) & MARK_INSTRUCTION)) {
        trail->is_lost = true;
        return;
    }
    trail->escapes |= routine->has_unknown_targets;
    struct instruction next;
    for (struct code_walk walk = walk_from(trail->survey, start, routine->end);
         walk_next(&walk, &next);) {
        trail->is_lost |= g_hash_table_size(trail->seen) == MOST_INSTRUCTIONS;
        if (trail->is_lost || !g_hash_table_add(trail->seen, GSIZE_TO_POINTER(next.address)) ||
            !follow(trail, &next))
            return;
    }
    trail->is_lost |= routine->ending == ENDS_OPEN;
}

static int by_calls_start(const void *a, const void *b)
{
    return ORDER(((const struct landing_pad *)a)->calls_start,
                 ((const struct landing_pad *)b)->calls_start);
}

void survey_follow_loads(struct survey *survey)
{
    g_array_sort(survey->landing_pads, by_calls_start);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN(const struct import_load, load, survey->loads)
    {
        struct trail trail = {survey, load->holder, starts, seen, .is_called = false};
        g_hash_table_remove_all(seen);
        g_array_set_size(starts, 0);
        g_array_append_val(starts, load->end);
        for (guint i = 0; i < starts->len; i++)
            follow_from(&trail, g_array_index(starts, uint64_t, i));
        if (trail.is_lost || (trail.is_called && trail.escapes))
            load->import->has_missed_calls = true;
        else if (trail.is_called)
            g_array_append_vals(load->import->sites, &(uint32_t){load->end - EXIT_SITE_SIZE}, 1);
    }
}
