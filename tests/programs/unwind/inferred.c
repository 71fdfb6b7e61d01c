/* Infers rules for the places in libc that stdin lists, and compares them with its unwind data.
 * A line has an offset, and 1 for an instruction or 0 for a return address. */
#include "load.h"
#include "os/loader.h"
#include "unwind/fde.h"
#include "unwind/modules.h"
#include "unwind/step.h"
#include "unwind/unwind.h"

#include <dlfcn.h>

static struct unwinder unwinder;

static bool decode(uintptr_t address)
{
    struct frame_index index;
    struct fde fde;
    return module_index_for(&unwinder.memory, address, &index) &&
           fde_parse(&unwinder.memory, frame_index_find(&unwinder.memory, &index, address), &fde) &&
           address - fde.code_start < fde.code_size &&
           frame_rules_decode(&unwinder.workspace, &fde, address);
}

static bool is_saved(const struct frame_rules *rules)
{
    return rules->changed & register_bit(ARCH_RETURN_REGISTER) &&
           rules->kinds[ARCH_RETURN_REGISTER] == RULE_AT_OFFSET;
}

/* While the return address is in two places, either will do. Rules from different registers cannot
 * be compared without a stack. */
static bool contradicts(const struct frame_rules *ours, const struct frame_rules *data)
{
    if (data->cfa_expression || ours->cfa_register != data->cfa_register)
        return false;
    return ours->cfa_offset != data->cfa_offset ||
           (is_saved(ours) && is_saved(data) &&
            ours->operands[ARCH_RETURN_REGISTER] != data->operands[ARCH_RETURN_REGISTER]);
}

int main(void)
{
    Dl_info libc;
    unsigned long compared = 0, found = 0;
    loader_prepare();
    unwind_prepare();
    REQUIRE(dladdr(dlsym(RTLD_NEXT, "qsort"), &libc));
    for (char line[64], *rest; fgets(line, sizeof line, stdin);) {
        unsigned long offset = strtoul(line, &rest, 16);
        struct frame frame = {.interrupted = strtoul(rest, NULL, 10)};
        struct frame_rules ours;
        frame.registers[ARCH_PC_REGISTER] = (uintptr_t)libc.dli_fbase + offset;
        checked_begin(&unwinder.memory, 100000);
        if (!decode(frame_address(&frame)))
            continue;
        compared++;
        if (!arch_infer_rules(&unwinder.search, &frame, &unwinder.memory, &ours))
            continue;
        found++;
        if (contradicts(&ours, &unwinder.workspace.current))
            printf("%lx: %d for %d\n", offset, ours.cfa_offset,
                   unwinder.workspace.current.cfa_offset);
    }
    fprintf(stderr, "%lu %lu\n", compared, found);
}
