/* Usage: clobbers HOOK STACK_OFFSET
 * Calls a hook with known values in all registers, and names those that change. Each thread's first
 * call finds no table, its first round over the sites grows the table again and again, and the
 * second finds each arc either in its first slot or after collisions. */
#include "calls/unseen_thread.h"

#include <errno.h>
#include <gmon2.h>
#include <stdint.h>

enum { SITES = 5000, GENERAL = 14, VECTORS = 16 };

struct registers {
    uint64_t general[GENERAL];
    uint64_t frame_damage, padding;
    uint64_t vector[VECTORS][8];
};

typedef void probe(const struct registers *before, struct registers *after, const char *caller,
                   long stack_offset);
probe probe_mcount, probe__mcount, probe___fentry__, probe_careless_hook;
extern const char call_sites[];

int vector_bytes;
static probe *chosen_probe;
static long stack_offset;

static int complain(const char *what, int number)
{
    return fprintf(stderr, number < 0 ? "changed: %s\n" : "changed: %s %d\n", what, number);
}

static void check_call(const char *caller)
{
    static const char *const names[GENERAL] = {"rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8",
                                               "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};
    static uint64_t value = 1;
    struct registers before, after;
    for (int i = 0; i < GENERAL; i++)
        before.general[i] = value *= 0x9e3779b97f4a7c15U;
    for (int i = 0; i < VECTORS * 8; i++)
        before.vector[i / 8][i % 8] = value += 0x9e3779b97f4a7c16U;

    errno = EDOM;
    chosen_probe(&before, &after, caller, stack_offset);
    int failed = errno != EDOM && complain("errno", -1);
    if (after.frame_damage)
        failed = complain("frame", -1);
    for (int i = 0; i < GENERAL; i++)
        if (before.general[i] != after.general[i])
            failed = complain(names[i], -1);
    for (int i = 0; i < VECTORS; i++)
        if (memcmp(before.vector[i], after.vector[i], vector_bytes) != 0)
            failed = complain("vector", i);
    if (failed)
        exit(1);
}

/* The gaps are irregular, because a multiplicative hash spreads even steps without a collision. */
static void *check_every_path(void *argument)
{
    for (int round = 0; round < 2; round++)
        for (long site = 0; site < SITES; site++)
            check_call(call_sites + 1 + site * 13 + site * site % 8191 % 13);
    moncontrol(0);
    check_call(call_sites + 1);
    moncontrol(1);
    gmon2_thread_control(0);
    check_call(call_sites + 1);
    return argument;
}

/* This thread outlives the next, which therefore cannot inherit a grown table. */
static void *check_here_and_on_unseen_thread(void *argument)
{
    check_every_path(argument);
    return join_thread(start_unseen_thread(check_every_path, argument));
}

int main(int count, char **words)
{
    REQUIRE(count == 3);
    chosen_probe = strcmp(words[1], "mcount") == 0       ? probe_mcount
                   : strcmp(words[1], "_mcount") == 0    ? probe__mcount
                   : strcmp(words[1], "__fentry__") == 0 ? probe___fentry__
                                                         : probe_careless_hook;
    stack_offset = strtol(words[2], NULL, 10);
    vector_bytes = __builtin_cpu_supports("avx512f") ? 64 : __builtin_cpu_supports("avx") ? 32 : 16;

    moncontrol(1);
    check_every_path(NULL);
    join_thread(start_thread(check_here_and_on_unseen_thread, NULL));
    return 0;
}
