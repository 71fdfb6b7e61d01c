/* Goes through all of a module's code once, and notes what each instruction refers to. */
#include "plan/instructions.h"

#include "support/messages.h"

void survey_note_jump(struct survey *survey, struct routine *from, uint64_t target)
{
    bool is_within = from && routine_holds(from, target);
    mark(survey, target, is_within ? MARK_JUMPED_TO | MARK_LOOPED_TO : MARK_JUMPED_TO);
    if (from && !is_within)
        g_array_append_vals(survey->crossings, &(struct reference){from, target}, 1);
}

static struct import *import_called_by(struct survey *survey, const struct instruction *next)
{
    if (!has_operand_by_rip(next) || !(is_call(next) || is_jump(next)))
        return NULL;
    return g_hash_table_lookup(survey->imports, GSIZE_TO_POINTER(operand_by_rip(next)));
}

/* Another prefix could change the direct branch that takes its place. */
static void add_site(struct import *import, const struct instruction *next)
{
    const ZydisDecodedInstruction *decoded = &next->decoded;
    size_t prefixes = decoded->attributes & ZYDIS_ATTRIB_HAS_BND ? 1 : 0;
    import->has_odd_site |= decoded->length != EXIT_SITE_SIZE + prefixes ||
                            decoded->meta.branch_type != ZYDIS_BRANCH_TYPE_NEAR;
    g_array_append_vals(import->sites, &(uint32_t){next->end - EXIT_SITE_SIZE}, 1);
}

static void note_load(struct survey *survey, const struct instruction *next)
{
    const ZydisDecodedInstruction *decoded = &next->decoded;
    if (decoded->mnemonic != ZYDIS_MNEMONIC_MOV || decoded->opcode != EXIT_LOAD_OPCODE ||
        decoded->length != 1 + EXIT_SITE_SIZE || !decoded->raw.rex.W || !has_operand_by_rip(next))
        return;
    struct import_load load = {
        g_hash_table_lookup(survey->imports, GSIZE_TO_POINTER(operand_by_rip(next))),
        ZYDIS_REGISTER_RAX + 8 * decoded->raw.rex.R + decoded->raw.modrm.reg, next->end};
    if (load.import)
        g_array_append_val(survey->loads, load);
}

static void note_address(struct survey *survey, struct routine *from, uint64_t target, bool is_read)
{
    mark(survey, target, is_read ? MARK_READ : MARK_POINTED_TO);
    if (!from)
        return;
    if (routine_holds(from, target) && is_read)
        doubt(from, DOUBT_HOLDS_DATA);
    /* A label's address may be the base for others. */
    from->has_unknown_targets |= routine_holds(from, target) && target != from->start;
    g_array_append_vals(survey->data_uses, &(struct reference){from, target}, 1);
}

/* Without PIE, any number could be an address. */
static void note_numbers(struct survey *survey, struct routine *from,
                         const struct instruction *next)
{
    const ZydisDecodedInstructionRaw *raw = &next->decoded.raw;
    bool is_move = next->decoded.mnemonic == ZYDIS_MNEMONIC_MOV;
    if (raw->imm[0].size >= 32 && (is_move || next->decoded.mnemonic == ZYDIS_MNEMONIC_PUSH))
        note_address(survey, from, raw->imm[0].value.u, false);
    if (raw->disp.size >= 32 && !has_operand_by_rip(next))
        note_address(survey, from, raw->disp.value, false);
}

static void note_instruction(struct survey *survey, struct routine *from,
                             const struct instruction *next)
{
    if (is_direct_branch(next) && is_call(next)) {
        mark(survey, branch_target(next), MARK_CALLED);
        from->counts_itself |= (marks_at(survey, branch_target(next)) & MARK_HOOK) != 0;
        return;
    }
    if (is_direct_branch(next)) {
        survey_note_jump(survey, from, branch_target(next));
        return;
    }
    struct import *import = import_called_by(survey, next);
    if (import) {
        add_site(import, next);
        from->counts_itself |= import->is_hook;
        return;
    }
    note_load(survey, next);
    from->has_indirect_jump |= is_jump(next);
    from->uses_red_zone |= reaches_below_rsp(next);
    if (has_operand_by_rip(next))
        note_address(survey, from, operand_by_rip(next),
                     next->decoded.mnemonic != ZYDIS_MNEMONIC_LEA);
    if (survey->image->header.e_type == ET_EXEC)
        note_numbers(survey, from, next);
}

/* Where the instructions' starts are not known, any byte could be one. */
static void scan_unknown(struct survey *survey, uint64_t start, uint64_t end)
{
    struct instruction next;
    for (struct code_walk at = walk_from(survey, start, end); at.address < at.end;
         walk_skip(&at, 1)) {
        struct code_walk walk = at;
        if (!walk_next(&walk, &next))
            continue;
        struct import *import = import_called_by(survey, &next);
        if (import)
            import->has_missed_calls = true;
        else if (is_direct_branch(&next))
            mark(survey, branch_target(&next), MARK_JUMPED_TO);
        else if (has_operand_by_rip(&next))
            mark(survey, operand_by_rip(&next), MARK_POINTED_TO);
    }
}

/* Data that happens to decode puts the decoder out of step with the routine's own jumps. */
static bool is_in_step(const struct survey *survey, const struct routine *routine)
{
    for (uint64_t at = routine->start; at < routine->end; at++)
        if ((marks_at(survey, at) & (MARK_LOOPED_TO | MARK_INSTRUCTION)) == MARK_LOOPED_TO)
            return false;
    return true;
}

/* The flags that are still as the last call left them. */
struct returned_flags {
    uint64_t callee;
    unsigned flags;
};

static void follow_flags(struct survey *survey, struct returned_flags *returned,
                         const struct instruction *next)
{
    unsigned read = next->decoded.cpu_flags->tested & returned->flags;
    struct routine *callee = read ? routine_at(survey, returned->callee) : NULL;
    if (callee)
        callee->flags_read_after |= read;
    returned->flags &= never_goes_on(next) || is_call(next) ? 0 : ~flags_written(next);
    if (is_call(next) && is_direct_branch(next))
        *returned = (struct returned_flags){branch_target(next), STATUS_FLAGS};
}

static void scan_routine(struct survey *survey, struct routine *routine)
{
    struct instruction next;
    struct code_walk walk = walk_from(survey, routine->start, routine->end);
    uint64_t last_end = routine->start;
    struct returned_flags returned = {0};
    routine->ending = ENDS_OPEN;
    while (routine->doubt != DOUBT_INSPECTED && walk_next(&walk, &next)) {
        mark(survey, next.address, MARK_INSTRUCTION);
        if (is_filler(&next))
            continue;
        note_instruction(survey, routine, &next);
        follow_flags(survey, &returned, &next);
        routine->ending = never_goes_on(&next) ? ENDS_BY_LEAVING
                          : is_call(&next)     ? ENDS_WITH_CALL
                                               : ENDS_OPEN;
        last_end = next.end;
    }
    if (walk.address < walk.end || !is_in_step(survey, routine)) {
        doubt(routine, DOUBT_HOLDS_DATA);
        routine->ending = ENDS_WITH_CALL; /* nothing is known of what follows */
        scan_unknown(survey, routine->start, routine->end);
    } else if (!routine->is_sized && routine->ending == ENDS_BY_LEAVING) {
        routine->end = last_end;
    }
}

static void scan_plt(struct survey *survey, const struct section *section)
{
    struct instruction next;
    struct code_walk walk = walk_from(survey, section->header.sh_addr, section_end(section));
    uint64_t entry = walk.address; /* after the last jump and its filler */
    bool is_bare = true;
    while (walk_next(&walk, &next)) {
        struct import *import = import_called_by(survey, &next);
        if (import && import->is_hook)
            mark(survey, entry, MARK_HOOK);
        if (import && is_bare && !import->sites->len)
            import->plt_lead = next.end - sizeof(int32_t) - entry;
        if (import)
            add_site(import, &next);
        if (is_jump(&next) || is_filler(&next)) {
            entry = next.end;
            is_bare = true;
        } else if (next.decoded.mnemonic != ZYDIS_MNEMONIC_ENDBR64) {
            is_bare = false;
        }
    }
}

/* What lies between two routines is padding if it is all filler, and nothing runs into it. */
static void scan_gap(struct survey *survey, const struct routine *before, uint64_t start,
                     uint64_t end)
{
    struct instruction next;
    struct code_walk walk = walk_from(survey, start, end);
    uint64_t filled = start;
    while (walk_next(&walk, &next) && is_filler(&next))
        filled = next.end;
    if (filled < end)
        scan_unknown(survey, start, end);
    else if (before && before->ending == ENDS_BY_LEAVING)
        for (uint64_t at = start; at < end; at++)
            mark(survey, at, MARK_PADDING);
}

static void scan_section(struct survey *survey, const struct section *section, const char *task)
{
    const struct routine *before = NULL;
    uint64_t done = section->header.sh_addr;
    FOR_EACH_IN(struct routine, routine, survey->routines)
    {
        if (routine->start < section->header.sh_addr || routine->start >= section_end(section))
            continue;
        progress(task, routine - (struct routine *)(void *)survey->routines->data,
                 survey->routines->len);
        scan_gap(survey, before, done, routine->start);
        scan_routine(survey, routine);
        before = routine;
        done = routine->end;
    }
    scan_gap(survey, before, done, section_end(section));
}

void survey_scan_code(struct survey *survey, const char *task)
{
    FOR_EACH_SECTION(section, survey->image)
    {
        if (section_is_code(section) && section_is_plt(section))
            scan_plt(survey, section);
    }
    FOR_EACH_SECTION(section, survey->image)
    {
        if (section_is_code(section) && !section_is_plt(section))
            scan_section(survey, section, task);
    }
    progress_clear();
}
