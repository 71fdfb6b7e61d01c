/* A stub changes the flags and the red zone, and takes the top of the stack for the caller. That is
 * only right where a routine is entered by a call, or by a jump that stands for one. */
#include "plan/instructions.h"

/* Or leaves them to a caller that does. */
static bool reads_incoming_flags(const struct survey *survey, const struct routine *routine)
{
    struct instruction next;
    struct code_walk walk = walk_from(survey, routine->start, routine->end);
    for (unsigned incoming = STATUS_FLAGS; incoming && walk_next(&walk, &next);) {
        const ZydisAccessedFlags *flags = next.decoded.cpu_flags;
        if (is_call(&next))
            break;
        if (never_goes_on(&next))
            return (routine->flags_read_after & incoming) != 0;
        if (flags->tested & incoming)
            return true;
        incoming &= ~flags_written(&next);
    }
    return false;
}

static bool reads_incoming_red_zone(const struct survey *survey, const struct routine *routine)
{
    struct instruction next;
    struct code_walk walk = walk_from(survey, routine->start, routine->end);
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    while (routine->uses_red_zone && walk_next(&walk, &next)) {
        if (!reaches_below_rsp(&next))
            continue;
        ZydisDecoderDecodeOperands(&survey->decoder, &next.context, &next.decoded, operands,
                                   next.decoded.operand_count);
        for (size_t i = 0; i < next.decoded.operand_count; i++)
            if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                operands[i].mem.base == ZYDIS_REGISTER_RSP)
                return operands[i].mem.type != ZYDIS_MEMOP_TYPE_AGEN &&
                       !(operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
    }
    return false;
}

/* In a stripped binary, a cold part looks like a function that is only ever jumped to. */
static bool may_be_part(const struct survey *survey, const struct routine *routine)
{
    return routine->is_never_called ||
           (!routine->name && !(marks_at(survey, routine->start) & MARK_CALLED));
}

static uint64_t pair_of(const struct routine *from, const struct routine *to)
{
    return from->start << 32 | (from->start ^ to->start); /* GLib hashes the low half */
}

static void judge_crossings(struct survey *survey)
{
    g_autoptr(GHashTable) jumps = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    FOR_EACH_IN(const struct reference, jump, survey->crossings)
    {
        const struct routine *to = routine_at(survey, jump->target);
        if (to && may_be_part(survey, to))
            g_hash_table_add(jumps, g_memdup2(&(uint64_t){pair_of(jump->from, to)}, 8));
    }
    FOR_EACH_IN(const struct reference, jump, survey->crossings)
    {
        struct routine *from = jump->from, *to = routine_at(survey, jump->target);
        if (!to || !g_hash_table_contains(jumps, &(uint64_t){pair_of(to, from)}))
            continue;
        /* `from` is reached from `to`, and goes back there. */
        if (marks_at(survey, from->start) & MARK_POINTED_TO && !from->is_never_called)
            continue;
        mark(survey, jump->target, MARK_LOOPED_TO);
        if (jump->target != to->start && to->first_frame != FRAME_OTHER)
            doubt(from, DOUBT_NOT_ONLY_CALLED);
    }
}

static void judge_entry(struct survey *survey, struct routine *routine,
                        const struct routine *before)
{
    /* Clang's cold parts are functions. */
    if (routine->first_frame == FRAME_OF_CALL && (marks_at(survey, routine->start) & MARK_CALLED))
        routine->is_never_called = false;
    bool is_unsure = may_be_part(survey, routine);
    routine->is_never_called |= is_unsure && routine->first_frame == FRAME_OTHER;
    if (routine->is_never_called)
        return;
    /* Compilers leave an end open too, where it cannot be reached. They give unwind data. */
    bool is_run_into =
        before && before->ending == ENDS_OPEN &&
        !(before->first_frame && routine->first_frame && before->end < routine->start);
    if (routine->ending == ENDS_OPEN && !routine->first_frame)
        doubt(routine, DOUBT_HOLDS_DATA);
    if (routine->first_frame == FRAME_OTHER || is_run_into ||
        (is_unsure && routine->uses_red_zone &&
         !(marks_at(survey, routine->start) & MARK_POINTED_TO)) ||
        reads_incoming_flags(survey, routine) || reads_incoming_red_zone(survey, routine))
        doubt(routine, DOUBT_NOT_ONLY_CALLED);
}

static void add_early(struct survey *survey, GHashTable *seen, GPtrArray *queue, uint64_t address)
{
    struct routine *routine = routine_at(survey, address);
    if (routine && g_hash_table_add(seen, routine))
        g_ptr_array_add(queue, routine);
}

static void note_resolver(void *survey, const Elf64_Rela *relocation)
{
    struct routine *routine = ELF64_R_TYPE(relocation->r_info) == R_X86_64_IRELATIVE
                                  ? routine_at(survey, relocation->r_addend)
                                  : NULL;
    if (routine)
        routine->doubt = DOUBT_RUNS_EARLY;
}

/* The loader runs IFUNC resolvers and .preinit_array before the runtime can change any code. */
static void judge_early_routines(struct survey *survey)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    image_visit_relocations(survey->image, note_resolver, survey);
    FOR_EACH_IN(const struct routine, routine, survey->routines)
    {
        if (routine->doubt == DOUBT_RUNS_EARLY)
            add_early(survey, seen, queue, routine->start);
    }
    const struct section *list = image_section_named(survey->image, ".preinit_array");
    for (uint64_t at = 0, word; list && at + sizeof word <= list->header.sh_size; at += sizeof word)
        add_early(survey, seen, queue, *(uint64_t *)memcpy(&word, list->bytes + at, sizeof word));

    for (guint i = 0; i < queue->len; i++) {
        struct routine *routine = queue->pdata[i];
        struct instruction next;
        doubt(routine, DOUBT_RUNS_EARLY);
        for (struct code_walk walk = walk_from(survey, routine->start, routine->end);
             walk_next(&walk, &next);)
            if (is_direct_branch(&next))
                add_early(survey, seen, queue, branch_target(&next));
    }
}

void survey_judge_entries(struct survey *survey)
{
    judge_crossings(survey);
    const struct routine *before = NULL;
    FOR_EACH_IN(struct routine, routine, survey->routines)
    {
        judge_entry(survey, routine, before);
        before = routine;
    }
    judge_early_routines(survey);
}
