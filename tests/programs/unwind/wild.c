/* Seeded walks from wild registers, over a stack of plausible words and through damaged code:
 * pieces of libc with random bytes, that end at an unreadable page. argv[1] is the number of
 * rounds. */
#include "load.h"
#include "os/loader.h"
#include "unwind/far_end.h"
#include "unwind/sections.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

enum { AREA = 1 << 16, PIECE = 512, STACK_WORDS = 256, LIBC_SPAN = 100000 };

static struct unwinder unwinder;
static struct far_end far_end;
static uint64_t seed = 1;
static unsigned long frames;

static uint32_t random_below(uint32_t bound)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(seed >> 32) % bound;
}

/* The last bytes before an unreadable page. */
static void *at_an_edge(size_t size)
{
    char *area = mmap(NULL, 2UL * AREA, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(area != MAP_FAILED && mprotect(area + AREA, AREA, PROT_NONE) == 0);
    return area + AREA - size;
}

/* libc's index of unwind data, of either kind, made writable. */
static int find_index(struct dl_phdr_info *image, size_t size, void *result)
{
    (void)size;
    for (int i = 0; i < image->dlpi_phnum && strstr(image->dlpi_name, "libc.so"); i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        struct address_span span = {image->dlpi_addr + segment->p_vaddr, segment->p_memsz};
        uintptr_t page = span.start & -(uintptr_t)getpagesize();
        if (segment->p_type != PT_GNU_EH_FRAME && segment->p_type != PT_ARM_EXIDX)
            continue;
        *(struct address_span *)result = span;
        REQUIRE(mprotect((void *)page, span.start + span.size - page,
                         PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    }
    return 0;
}

static bool count_frame(void *closure, uintptr_t address)
{
    (void)closure, (void)address;
    frames++;
    return true;
}

int main(int count, char **words)
{
    REQUIRE(count == 2);
    loader_prepare();
    unwind_prepare();
    uint8_t *code = at_an_edge(PIECE);
    uintptr_t *stack = at_an_edge(STACK_WORDS * sizeof *stack);
    uintptr_t libc = (uintptr_t)dlsym(RTLD_NEXT, "qsort") & -(uintptr_t)4;
    struct address_span index = {0, 0};
    dl_iterate_phdr(find_index, &index);
    REQUIRE(index.size);
    static _Alignas(16) char room[16384];
    char *context = room + 256; /* SPARC has registers before it */

    for (long rounds = strtol(words[1], NULL, 10), round = 0; round < rounds; round++) {
        memcpy(code, (void *)(libc + 4UL * random_below(LIBC_SPAN / 4)), PIECE);
        for (unsigned left = random_below(round % 2 ? 8 : 2 * PIECE); left; left--)
            code[random_below(PIECE)] = random_below(256);
        uint8_t *damaged = (uint8_t *)index.start + random_below(index.size);
        if (round > rounds / 2 && damaged > (uint8_t *)index.start + 12)
            *damaged = random_below(256);
        for (unsigned i = 0; i < STACK_WORDS; i++) {
            const uintptr_t kinds[] = {
                (uintptr_t)code + random_below(PIECE), libc + random_below(LIBC_SPAN),
                (uintptr_t)(stack + i + random_below(16)), (uintptr_t)seed >> random_below(32)};
            stack[i] = kinds[random_below(4)];
        }
        for (unsigned i = 0; i < ARCH_REGISTER_COUNT; i++)
            *(uintptr_t *)(context + arch_context_offset(i)) = stack[random_below(64)];
        if (round % 8)
            *(uintptr_t *)(context + arch_context_offset(ARCH_SP_REGISTER)) = (uintptr_t)stack;
        unwind_forget_code();
        errno = EDOM;
        unwind_any_depth(&unwinder, &far_end, context, count_frame, NULL);
        REQUIRE(errno == EDOM);
    }
    printf("%lu\n", frames);
}
