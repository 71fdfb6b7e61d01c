/* Seeded deep stacks that change a little between walks. A walk that uses its last far end again
 * must show no frame that a walk of every frame does not. argv[1] is the number of rounds. Prints
 * the walks that used a far end again, and those that lost the outermost frame. */
#include "load.h"
#include "os/loader.h"
#include "unwind/far_end.h"

#include <signal.h>

enum { MOST_LEVELS = 4000, SITES = 64 };

static struct unwinder unwinder;
static struct far_end far_end;
static uint8_t site_of_level[MOST_LEVELS];
static int levels, reused, lost;
static uintptr_t true_frames[4 * SITES], outermost;
static size_t true_count;

static bool is_true(uintptr_t address)
{
    for (size_t i = true_count; i--;)
        if (true_frames[i] == address)
            return true;
    return false;
}

static bool note_frame(void *closure, uintptr_t address)
{
    (void)closure;
    if (!is_true(address))
        true_frames[true_count++] = address;
    outermost = address;
    return true;
}

static bool check_frame(void *last, uintptr_t address)
{
    REQUIRE(address == STACK_OMITTED || is_true(address));
    *(uintptr_t *)last = address;
    return true;
}

static void compare_walks(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    uintptr_t last = 0;
    size_t debt = far_end.debt;
    true_count = 0;
    REQUIRE(unwind_from_signal(&unwinder, context, note_frame, NULL) == UNWIND_OUTERMOST);
    if (unwind_any_depth(&unwinder, &far_end, context, check_frame, &last) == UNWIND_LOST)
        lost++;
    else
        REQUIRE(last == outermost);
    reused += levels > 3 * NEAR_FRAMES && far_end.debt < debt;
}

#define SITES_1(site)                                                                              \
    case site:                                                                                     \
        descend(level + 1);                                                                        \
        __asm__ volatile("# %0" : : "i"(site));                                                    \
        break;
#define SITES_4(site) SITES_1(site) SITES_1((site) + 1) SITES_1((site) + 2) SITES_1((site) + 3)
#define SITES_16(site) SITES_4(site) SITES_4((site) + 4) SITES_4((site) + 8) SITES_4((site) + 12)

static DISTINCT void descend(int level) // NOLINT(misc-no-recursion,readability-function-size)
{
    switch (level < levels ? site_of_level[level] : SITES) {
        SITES_16(0) SITES_16(16) SITES_16(32) SITES_16(48) default : REQUIRE(raise(SIGUSR1) == 0);
    }
}

int main(int count, char **words)
{
    REQUIRE(count == 2);
    loader_prepare();
    unwind_prepare();
    struct sigaction action = {.sa_sigaction = compare_walks, .sa_flags = SA_SIGINFO};
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);
    srandom(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    for (long round = 0, rounds = strtol(words[1], NULL, 10); round < rounds; round++) {
        if (round % 50 == 0) {
            long cycle = 1 + random() % 3;
            for (int level = 0; level < MOST_LEVELS; level++)
                site_of_level[level] = level % cycle;
            for (long odd = random() % 2 ? random() % 4 : random() % SITES; odd; odd--)
                site_of_level[random() % MOST_LEVELS] = random() % SITES;
            levels = MOST_LEVELS - (int)(random() % MOST_LEVELS);
        }
        /* Half of the changes are where the near end meets the far end. */
        long level = random() % 2 ? random() % levels : levels - NEAR_FRAMES - random() % 8;
        if (level >= 0 && random() % 2)
            site_of_level[level] = random() % SITES;
        if (levels > 1 && random() % 4 == 0)
            levels--;
        descend(0);
    }
    printf("%d %d\n", reused, lost);
}
