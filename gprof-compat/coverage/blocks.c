/* Linkers reach the callback in many ways, and libbfd names the stubs of few processors. So the
 * calls that the profile has counted show what a call of the callback leads to. */
#include "coverage/blocks.h"

#include <elf.h>
#include <inttypes.h>

#include "support/messages.h"
#include "support/order.h"
#include "symbols/instructions.h"
#include "symbols/lines.h"

#define CALLBACK_SYMBOL "__sanitizer_cov_trace_pc"

static void add_calls(GArray *calls, const struct binary *binary, const asection *section)
{
    const struct instruction_set *set = instruction_set_of(binary->machine);
    bool fits_file = section->size <= bfd_get_file_size(binary->file);
    g_autofree uint8_t *code = fits_file ? g_malloc0(section->size + LONGEST_CALL) : NULL;
    if (!code || !binary_read_code(binary, section->vma, code, section->size))
        fatal("cannot read the code of %s; give the binary that was run", binary->path);
    for (uint64_t at = 0; at < section->size; at += set->alignment) {
        struct call call = {.address = section->vma + at};
        if (set->decode_call(code + at, &call))
            g_array_append_val(calls, call);
    }
}

static int compare_calls(const void *first, const void *second)
{
    const struct call *a = first, *b = second;
    return ORDER(a->return_address, b->return_address);
}

/* Of struct call, by return address. */
static GArray *find_calls(const struct binary *binary)
{
    if (!instruction_set_of(binary->machine))
        fatal("%s is for a processor whose calls gmon2 cannot decode", binary->path);
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(struct call));
    for (const asection *section = binary->file->sections; section; section = section->next) {
        if (section->flags & SEC_CODE && section->size)
            add_calls(calls, binary, section);
    }
    g_array_sort(calls, compare_calls);
    return calls;
}

static bool is_other_function(struct binary *binary, uint64_t target)
{
    const struct function *function = binary_function_at(binary, target);
    return function && function->start == target && function_beginning(function).file &&
           !g_str_equal(function->symbol, CALLBACK_SYMBOL);
}

/* Adds the target of each call that returns to the address. Returns whether there is one. */
static bool learn_targets(GHashTable *targets, GArray *calls, struct binary *binary,
                          uint64_t address)
{
    guint index;
    if (!g_array_binary_search(calls, &(struct call){.return_address = address}, compare_calls,
                               &index))
        return false;
    while (index && g_array_index(calls, struct call, index - 1).return_address == address)
        index--;
    for (; index < calls->len; index++) {
        struct call *call = &g_array_index(calls, struct call, index);
        if (call->return_address != address)
            break;
        if (is_other_function(binary, call->target))
            return false;
        g_hash_table_add(targets, &call->target);
    }
    return true;
}

static uint64_t address_of(const struct binary *binary, const struct stack *counted)
{
    /* The lowest bit marks Thumb code. */
    uint64_t address = counted->frames[0]->key.address;
    return binary->machine == EM_ARM ? address & ~UINT64_C(1) : address;
}

static int compare_blocks(const void *first, const void *second)
{
    const struct block *a = first, *b = second;
    return ORDER(a->after_call, b->after_call);
}

GArray *find_blocks(const struct profile *profile, struct binary *binary)
{
    g_autoptr(GArray) calls = find_calls(binary);
    g_autoptr(GHashTable) targets = g_hash_table_new(g_int64_hash, g_int64_equal);
    TALLY_EACH(counted, &profile->blocks) {
        if (!learn_targets(targets, calls, binary, address_of(binary, counted)))
            fatal("the profile has a block at 0x%" PRIx64
                  ", where %s does not call " CALLBACK_SYMBOL
                  "; it was rebuilt since the run, or compiled without -fno-optimize-sibling-calls",
                  address_of(binary, counted), binary->path);
    }

    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(struct block));
    for (guint i = 0; i < calls->len; i++) {
        const struct call *call = &g_array_index(calls, struct call, i);
        if (g_hash_table_contains(targets, &call->target))
            g_array_append_vals(blocks, &(struct block){call->address, call->return_address, 0}, 1);
    }
    TALLY_EACH(counted, &profile->blocks) {
        struct block wanted = {.after_call = address_of(binary, counted)};
        guint index;
        if (g_array_binary_search(blocks, &wanted, compare_blocks, &index))
            g_array_index(blocks, struct block, index).runs +=
                tally_amount(&profile->blocks, counted);
    }
    return blocks;
}
