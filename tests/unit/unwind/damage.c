/* Seeded walks with damaged unwind data and wild registers. FUZZ_ROUNDS lengthens them. */
#include "os/loader.h"
#include "runner.h"
#include "unwind/unwind.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

static struct unwinder unwinder;
static unsigned frames;

static bool count_frame(void *closure, uintptr_t address)
{
    (void)closure, (void)address;
    frames++;
    return true;
}

static __attribute__((noinline)) enum unwind_end walk(void)
{
    frames = 0;
    unwind_forget_code();
    ucontext_t context;
    getcontext(&context);
    return unwind_from_signal(&unwinder, &context, count_frame, NULL);
}

/* Makes the executable's index writable, with the rest of its segment, where the FDEs are. */
static int find_data(struct dl_phdr_info *image, size_t size, void *result)
{
    uintptr_t *bounds = result;
    const ElfW(Phdr) *end = image->dlpi_phdr + image->dlpi_phnum;
    (void)size;
    for (const ElfW(Phdr) *segment = image->dlpi_phdr; segment < end; segment++)
        if (segment->p_type == PT_GNU_EH_FRAME)
            bounds[0] = image->dlpi_addr + segment->p_vaddr;
    for (const ElfW(Phdr) *segment = image->dlpi_phdr; segment < end; segment++)
        if (segment->p_type == PT_LOAD &&
            bounds[0] - image->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            bounds[1] = image->dlpi_addr + segment->p_vaddr + segment->p_memsz;
    uintptr_t page = bounds[0] & -(uintptr_t)getpagesize();
    return 1 + mprotect((void *)page, bounds[1] - page, PROT_READ | PROT_WRITE | PROT_EXEC);
}

static long rounds(void)
{
    const char *setting = getenv("FUZZ_ROUNDS");
    return setting ? strtol(setting, NULL, 10) : 20000;
}

START_TEST(damaged_data_ends_the_walk_cleanly)
{
    uintptr_t bounds[2] = {0, 0};
    uint64_t seed = 1;
    long lost = 0;
    ck_assert_int_eq(dl_iterate_phdr(find_data, bounds), 1);
    for (long round = rounds(); round > 0; round--) {
        uint8_t *places[200], originals[200];
        int count = 1 + next_random(&seed) % 200;
        for (int i = 0; i < count; i++) {
            places[i] = (uint8_t *)bounds[0] + next_random(&seed) % (bounds[1] - bounds[0]);
            originals[i] = *places[i];
            *places[i] = next_random(&seed) % (round % 2 ? 256 : 0x30);
        }
        errno = EDOM;
        lost += walk() == UNWIND_LOST;
        if (errno != EDOM || frames < 1 || frames > UNWIND_MAX_FRAMES)
            ck_abort_msg("round %ld: errno %d, %u frames", round, errno, frames);
        while (count--)
            *places[count] = originals[count];
    }
    ck_assert_int_gt(lost, 0);
    ck_assert_int_eq(walk(), UNWIND_OUTERMOST);
}
END_TEST

START_TEST(wild_registers_end_the_walk_cleanly)
{
    uint64_t seed = 2;
    uintptr_t stack[256];
    const uintptr_t near[] = {0, (uintptr_t)stack, (uintptr_t)qsort, (uintptr_t)walk};
    for (long round = rounds(); round > 0; round--) {
        ucontext_t context;
        for (unsigned i = 0; i < 256; i++)
            stack[i] = near[next_random(&seed) % 4] + (next_random(&seed) >> (i % 2 ? 54 : 44));
        for (unsigned i = 0; i < ARCH_REGISTER_COUNT; i++)
            *(uintptr_t *)((char *)&context + arch_context_offset(i)) = stack[i];
        frames = 0;
        unwind_from_signal(&unwinder, &context, count_frame, NULL);
        if (frames < 1 || frames > UNWIND_MAX_FRAMES)
            ck_abort_msg("round %ld: %u frames", round, frames);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("unwind");
    TCase *tests = tcase_create("damage");
    loader_prepare();
    unwind_prepare();
    tcase_add_test(tests, damaged_data_ends_the_walk_cleanly);
    tcase_add_test(tests, wild_registers_end_the_walk_cleanly);
    suite_add_tcase(suite, tests);
    return suite;
}
