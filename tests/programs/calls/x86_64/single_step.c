/* Interrupts a hook after its first instruction, then after its second, and so on to its end, by
 * means of the trap flag. Every attempt has a fresh thread, and so a fresh table. */
#include "calls/many_arcs.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { TRAP_FLAG = 0x100, GROWTH_TARGETS = 8, MOST_STEPS = 400 };

static void (*interruption)(const char *pc);
static int warm_calls, chosen_step, steps;
static bool interrupted;
static void *return_address;
static sigjmp_buf escape;
static sem_t attempt_done;

EMPTY_FUNCTION(stepped)

UNPROFILED DISTINCT static void call_stepped(long flag)
{
    return_address = __builtin_return_address(0);
    __asm__ volatile("pushf; or %0, (%%rsp); popf" : : "r"(flag) : "cc", "memory");
    stepped();
    __asm__ volatile("pushf; andq %0, (%%rsp); popf" : : "i"(~TRAP_FLAG) : "cc", "memory");
}

UNPROFILED static void on_trap(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const char *pc = (const char *)registers[REG_RIP];
    bool in_program = pc >= (const char *)call_stepped && pc < (const char *)on_trap;
    /* A trap while signals are blocked would be fatal, and no other signal can arrive there. */
    bool blocks_signals =
        memcmp(pc, "\x0f\x05", 2) == 0 && registers[REG_RAX] == SYS_rt_sigprocmask;
    if (in_program)
        return;
    if (steps++ == chosen_step) {
        interrupted = true;
        registers[REG_EFL] &= ~TRAP_FLAG;
        interruption(pc);
    } else if (blocks_signals) {
        registers[REG_EFL] &= ~TRAP_FLAG;
    }
}

UNPROFILED static void *attempt(void *argument)
{
    if (warm_calls >= 0)
        walk_arcs(0, 1);
    for (int i = 0; i < warm_calls; i++)
        call_stepped(0);
    if (!sigsetjmp(escape, 1))
        call_stepped(TRAP_FLAG);
    call_stepped(0);
    walk_arcs(GROWTH_TARGETS, 2);
    sem_post(&attempt_done);
    pause();
    return argument;
}

/* The argument names the path: the thread's "first" call, a "new" arc or a "known" one. Prints the
 * number of attempts, of which the last was not interrupted. */
UNPROFILED static void interrupt_every_step(void (*action)(const char *pc))
{
    const char *path = scenario_arguments[0];
    warm_calls = strcmp(path, "first") == 0 ? -1 : strcmp(path, "known") == 0;
    interruption = action;
    sem_init(&attempt_done, 0, 0);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    do {
        steps = 0;
        interrupted = false;
        if (chosen_step == MOST_STEPS)
            steps = MOST_STEPS + 1;
        start_thread(attempt, NULL);
        REQUIRE(sem_wait(&attempt_done) == 0);
        chosen_step++;
    } while (interrupted);
    printf("%d\n", chosen_step);
}

UNPROFILED static void call_and_grow(const char *pc)
{
    (void)pc;
    call_stepped(0);
    walk_arcs(0, GROWTH_TARGETS);
}

SCENARIO(handler_grows_the_table)
{
    interrupt_every_step(call_and_grow);
}

UNPROFILED static void jump(const char *pc)
{
    (void)pc;
    siglongjmp(escape, 1);
}

SCENARIO(handler_jumps_out)
{
    interrupt_every_step(jump);
}

UNPROFILED static void unwind(const char *pc)
{
    (void)pc;
    void *frames[32];
    int depth = backtrace(frames, 32);
    while (depth > 0 && frames[depth - 1] != return_address)
        depth--;
    REQUIRE(depth > 0);
}

SCENARIO(handler_unwinds)
{
    void *frame;
    backtrace(&frame, 1); /* loads libgcc, which a handler cannot */
    interrupt_every_step(unwind);
}

UNPROFILED static void print_library_offset(const char *pc)
{
    Dl_info module;
    REQUIRE(dladdr(pc, &module));
    if (strstr(module.dli_fname, "libgmon2"))
        printf("%tx\n", pc - (const char *)module.dli_fbase);
}

SCENARIO(handler_lists_instructions)
{
    interrupt_every_step(print_library_offset);
}

SCENARIO_MAIN
