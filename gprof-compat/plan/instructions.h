/* Questions about one decoded instruction. */
#ifndef PLAN_INSTRUCTIONS_H
#define PLAN_INSTRUCTIONS_H

#include "plan/survey.h"

enum {
    STATUS_FLAGS = ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF |
                   ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF,
};

struct instruction {
    uint64_t address, end;
    ZydisDecoderContext context;
    ZydisDecodedInstruction decoded;
};

/* Walks through code up to an end, within one section. */
struct code_walk {
    const ZydisDecoder *decoder;
    const uint8_t *bytes;
    uint64_t address, end;
};

static inline struct code_walk walk_from(const struct survey *survey, uint64_t start, uint64_t end)
{
    struct code_walk walk = {&survey->decoder, .address = start};
    size_t size = image_bytes_at(survey->image, start, &walk.bytes);
    walk.end = MIN(end, start + size);
    return walk;
}

static inline void walk_skip(struct code_walk *walk, size_t size)
{
    walk->address += size;
    walk->bytes += size;
}

/* False at the end, and at bytes that are no instruction. */
static inline bool walk_next(struct code_walk *walk, struct instruction *next)
{
    if (walk->address >= walk->end ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(walk->decoder, &next->context, walk->bytes,
                                                    walk->end - walk->address, &next->decoded)))
        return false;
    next->address = walk->address;
    walk_skip(walk, next->decoded.length);
    next->end = walk->address;
    return true;
}

static inline bool is_call(const struct instruction *instruction)
{
    return instruction->decoded.mnemonic == ZYDIS_MNEMONIC_CALL;
}

static inline bool is_jump(const struct instruction *instruction)
{
    return instruction->decoded.mnemonic == ZYDIS_MNEMONIC_JMP;
}

static inline bool is_filler(const struct instruction *instruction)
{
    return instruction->decoded.mnemonic == ZYDIS_MNEMONIC_NOP ||
           instruction->decoded.mnemonic == ZYDIS_MNEMONIC_INT3;
}

static inline bool never_goes_on(const struct instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->decoded.mnemonic;
    return is_jump(instruction) || mnemonic == ZYDIS_MNEMONIC_RET ||
           mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_UD1 ||
           mnemonic == ZYDIS_MNEMONIC_HLT;
}

static inline bool is_direct_branch(const struct instruction *instruction)
{
    return instruction->decoded.raw.imm[0].is_relative;
}

static inline uint64_t branch_target(const struct instruction *instruction)
{
    return instruction->end + instruction->decoded.raw.imm[0].value.s;
}

static inline bool has_operand_by_rip(const struct instruction *instruction)
{
    return (instruction->decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE) &&
           !is_direct_branch(instruction);
}

static inline uint64_t operand_by_rip(const struct instruction *instruction)
{
    return instruction->end + instruction->decoded.raw.disp.value;
}

static inline unsigned flags_written(const struct instruction *instruction)
{
    const ZydisAccessedFlags *flags = instruction->decoded.cpu_flags;
    return flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
}

static inline bool reaches_below_rsp(const struct instruction *instruction)
{
    enum { RSP = 4 };
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    bool is_r12 = (decoded->attributes & ZYDIS_ATTRIB_HAS_REX) && decoded->raw.rex.B;
    return (decoded->attributes & ZYDIS_ATTRIB_HAS_SIB) && decoded->raw.sib.base == RSP &&
           !is_r12 && decoded->raw.disp.value < 0;
}

#endif
