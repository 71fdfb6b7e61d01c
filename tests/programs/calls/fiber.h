#ifndef FIBER_H
#define FIBER_H

#include "load.h"

#include <sys/mman.h>
#include <ucontext.h>

/* Runs a function on a stack of its own, below which any access faults. The program needs -z now:
 * the dynamic linker alone takes more stack than a small fiber has. */
UNPROFILED static void run_on_fiber(void (*function)(void), size_t stack_size)
{
    enum { GUARD = 1 << 16 };
    char *area =
        (char *)mmap(NULL, GUARD + stack_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(area != MAP_FAILED && mprotect(area + GUARD, stack_size, PROT_READ | PROT_WRITE) == 0);
    static ucontext_t scheduler, fiber;
    REQUIRE(getcontext(&fiber) == 0);
    fiber.uc_stack.ss_sp = area + GUARD;
    fiber.uc_stack.ss_size = stack_size;
    fiber.uc_link = &scheduler;
    makecontext(&fiber, function, 0);
    REQUIRE(swapcontext(&scheduler, &fiber) == 0);
}

#endif
