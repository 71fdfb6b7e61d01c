#include "sandbox.h"

#include "code.h"
#include "os/kernel.h"
#include "os/libc.h"

#include <sys/prctl.h>

void *sandbox_next_prctl, *sandbox_next_syscall;

static void (*filter_listener)(void);

void sandbox_tell_before_filter(void (*listener)(void))
{
    filter_listener = listener;
}

static void before_filter(bool on_all_threads)
{
    if (filter_listener)
        filter_listener();
    code_before_filter(on_all_threads);
}

void sandbox_prepare(void)
{
    sandbox_next_prctl = libc_next_by_name("prctl");
    sandbox_next_syscall = libc_next_by_name("syscall");
}

/* Programs and libseccomp find out what the kernel offers by calls that must fail: those with no
 * filter, and those for strict mode with flags. */

void sandbox_before_prctl(int option, unsigned long mode, const void *filter)
{
    enum { STRICT = 1, FILTER = 2 };
    if (option == PR_SET_SECCOMP && (mode == STRICT || (mode == FILTER && filter)))
        before_filter(false);
    /* The step before a filter, which itself may then be set without libc. */
    if (option == PR_SET_NO_NEW_PRIVS)
        code_stop("the program is setting up a sandbox");
}

void sandbox_before_syscall(int number, unsigned long first, unsigned long second,
                            const void *third)
{
    enum { SET_STRICT = 0, SET_FILTER = 1, ON_ALL_THREADS = 1 };
    unsigned operation = first, flags = second;
    if (number == SYS_prctl)
        sandbox_before_prctl((int)first, second, third);
    else if ((operation == SET_STRICT && !flags) || (operation == SET_FILTER && third))
        before_filter(flags & ON_ALL_THREADS);
}

long sandbox_fail(int error)
{
    errno = -error;
    return -1;
}
