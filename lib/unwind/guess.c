/* A wrong guess must not read the program's data, which another thread may be unmapping. So a value
 * is followed only if it points into the stack or a module's code, or is vouched for by a chain. */
#include "guess.h"

#include "modules.h"
#include "os/compiler.h"

enum { WORD = sizeof(uintptr_t), LARGEST_FRAME = 1 << 20 };

bool is_within_reach(uintptr_t sp, uintptr_t address)
{
    /* libc puts a thread's own variables just above its stack. */
    static THREAD_LOCAL char above_the_stack;
    uintptr_t ceiling = (uintptr_t)&above_the_stack;
    return address - sp <= LARGEST_FRAME && (sp > ceiling || address < ceiling);
}

static bool follows_call(uintptr_t pc, unsigned mode, struct checked_memory *memory)
{
    uint8_t before[ARCH_LONGEST_CALL];
    if (!checked_readable(memory, pc - 1))
        return false;
    for (size_t i = 0; i < sizeof before; i++)
        before[i] = checked_or_zero(memory, pc - sizeof before + i, 1);
    return arch_follows_call(before + sizeof before, mode);
}

bool frame_follows_call(const struct frame *frame, struct checked_memory *memory)
{
    return follows_call(frame->registers[ARCH_PC_REGISTER], frame->mode, memory);
}

bool frame_ends_back_chain(const struct frame *frame, struct checked_memory *memory)
{
    uintptr_t next;
    return ARCH_BACK_CHAIN_TO_RETURN != 0 &&
           checked_word(memory, frame->registers[ARCH_SP_REGISTER], &next) && !next;
}

/* What a frame says of its caller. */
struct link {
    uintptr_t sp, fp, return_slot, return_address;
};

static bool is_stack_word(uintptr_t sp, uintptr_t address)
{
    return address % WORD == 0 && is_within_reach(sp, address);
}

static bool read_record(struct checked_memory *memory, uintptr_t sp, uintptr_t fp,
                        struct link *link)
{
    uintptr_t record = fp + ARCH_FP_TO_RECORD;
    link->return_slot = record + WORD;
    link->sp = link->return_slot + WORD;
    if (!is_stack_word(sp, record) || !checked_word(memory, record, &link->fp) ||
        !checked_word(memory, link->return_slot, &link->return_address))
        return false;
    return module_holds_code(memory, arch_return_address(link->return_address)) ||
           is_stack_word(link->sp, link->fp + ARCH_FP_TO_RECORD);
}

static bool read_link(const struct frame *frame, struct checked_memory *memory, struct link *link)
{
    uintptr_t sp = frame->registers[ARCH_SP_REGISTER], fp;
    if (ARCH_BACK_CHAIN_TO_RETURN == 0)
        return frame_register(frame, memory, ARCH_FP_REGISTER, &fp) &&
               read_record(memory, sp, fp, link);
    if (!checked_word(memory, sp, &link->sp) || !is_stack_word(sp + WORD, link->sp))
        return false;
    link->fp = 0;
    link->return_slot = link->sp + ARCH_BACK_CHAIN_TO_RETURN;
    return checked_word(memory, link->return_slot, &link->return_address);
}

uintptr_t next_call_in_chain(const struct frame *frame, struct checked_memory *memory)
{
    struct link link;
    for (bool goes_on = read_link(frame, memory, &link); goes_on && checked_spend(memory, 1);
         goes_on = read_record(memory, link.sp, link.fp, &link)) {
        uintptr_t pc = arch_return_address(link.return_address);
        if (follows_call(pc, frame->mode, memory))
            return link.return_slot;
        if (module_holds(pc) || !checked_readable(memory, pc))
            break;
    }
    return 0;
}

static void enter_caller(struct frame *frame, uintptr_t sp, uintptr_t slot, uintptr_t address)
{
    frame_set_register(frame, ARCH_SP_REGISTER, sp);
    frame_return_to(frame, address);
    frame->return_slot = slot;
    frame->trust = FRAME_INFERRED;
}

static bool by_frame_pointer(struct frame *frame, struct checked_memory *memory)
{
    struct link link;
    if (!read_link(frame, memory, &link))
        return false;
    enter_caller(frame, link.sp, link.return_slot, link.return_address);
    frame_set_register(frame, ARCH_FP_REGISTER, link.fp);
    if (!ARCH_RETURN_ENDS_FRAME && ARCH_BACK_CHAIN_TO_RETURN == 0)
        frame->trust = FRAME_SP_ROUGH;
    return true;
}

/* The function may have used the frame pointer for something else, and saved it on the way. */
static void recover_frame_pointer(struct frame *frame, struct checked_memory *memory,
                                  uintptr_t lowest_slot)
{
    uintptr_t sp = frame->registers[ARCH_SP_REGISTER], fp;
    struct link link;
    if (read_link(frame, memory, &link))
        return;
    frame->known &= ~register_bit(ARCH_FP_REGISTER);
    for (uintptr_t slot = frame->return_slot - WORD; slot >= lowest_slot; slot -= WORD) {
        if (checked_word(memory, slot, &fp) && read_record(memory, sp, fp, &link)) {
            frame_set_register(frame, ARCH_FP_REGISTER, fp);
            return;
        }
    }
}

static bool by_stack_word(struct frame *frame, struct checked_memory *memory, unsigned index)
{
    uintptr_t sp = frame->registers[ARCH_SP_REGISTER], slot = sp + (uintptr_t)index * WORD, address;
    if (!ARCH_RETURN_ENDS_FRAME || !is_stack_word(sp, slot) ||
        !checked_word(memory, slot, &address) || !module_holds_code(memory, address))
        return false;
    enter_caller(frame, slot + WORD, slot, address);
    if (index)
        recover_frame_pointer(frame, memory, sp);
    return true;
}

/* A function that has made no frame leaves the frame pointer as its caller set it. Going by that
 * would skip the caller. */
static bool as_leaf(struct frame *frame, struct checked_memory *memory)
{
    uintptr_t address;
    struct link link;
    if (!frame->interrupted)
        return false;
    if (ARCH_CALL_PUSHES != 0)
        return by_stack_word(frame, memory, 0);
    if (!frame_register(frame, memory, ARCH_RETURN_REGISTER, &address) ||
        !module_holds_code(memory, arch_return_address(address)) ||
        (read_link(frame, memory, &link) && link.return_address == address))
        return false;
    enter_caller(frame, frame->registers[ARCH_SP_REGISTER], 0, address);
    return true;
}

bool guess_caller(struct frame *frame, struct checked_memory *memory, unsigned number)
{
    if (number == GUESS_LEAF)
        return as_leaf(frame, memory);
    if (number == GUESS_FRAME_POINTER)
        return by_frame_pointer(frame, memory);
    return by_stack_word(frame, memory, number - GUESS_FIRST_WORD);
}
