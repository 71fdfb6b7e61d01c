/* Usage: handler_stacks KIB. An SA_ONSTACK handler works on a signal stack of that size. */
#include "load.h"

#include <signal.h>
#include <sys/mman.h>

enum { GUARD = 64 << 10, LEFT_FREE = 1024 };

static char *stack_bottom;
static size_t stack_size;

DISTINCT void handler(int number)
{
    char here = (char)number;
    REQUIRE(!stack_size || (size_t)(&here - stack_bottom) < stack_size);
    /* On a small stack, it leaves no room for another signal. */
    size_t room = stack_size && stack_size < GUARD ? (size_t)(&here - stack_bottom) - LEFT_FREE : 1;
    volatile char filling[room];
    filling[0] = here;
    spin_ms(300);
    REQUIRE(filling[0] == here);
}

int main(int count, char **arguments)
{
    REQUIRE(count == 2);
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    sigfillset(&action.sa_mask);
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);

    stack_size = (size_t)atoi(arguments[1]) << 10;
    char *area = mmap(NULL, GUARD + stack_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_bottom = area + GUARD;
    REQUIRE(mprotect(stack_bottom, stack_size, PROT_READ | PROT_WRITE) == 0);
    stack_t stack = {.ss_sp = stack_bottom, .ss_size = stack_size};
    REQUIRE(!stack_size || sigaltstack(&stack, NULL) == 0);
    return raise(SIGUSR1);
}
