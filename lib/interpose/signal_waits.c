/* A knock may come just as a thread begins to wait for signals, and the program must not get it. */
#include "os/compiler.h"
#include "os/libc.h"
#include "process/window.h"

#include <errno.h>

INTERPOSER int sigwaitinfo(const sigset_t *restrict set, siginfo_t *restrict info)
{
    siginfo_t own, *answer = info ? info : &own;
    int number;
    do
        number = LIBC_NEXT(sigwaitinfo)(set, answer);
    while (number > 0 && windows_reclaim_knock(answer));
    return number;
}

INTERPOSER int sigwait(const sigset_t *restrict set, int *restrict number)
{
    for (siginfo_t info;;) {
        int taken = LIBC_NEXT(sigwaitinfo)(set, &info);
        if (taken < 0 && errno != EINTR)
            return errno;
        if (taken > 0 && !windows_reclaim_knock(&info)) {
            *number = taken;
            return 0;
        }
    }
}

/* With 32 bits, it has another name for each size of time_t. */
#if UINTPTR_MAX > UINT32_MAX
INTERPOSER int sigtimedwait(const sigset_t *restrict set, siginfo_t *restrict info,
                            const struct timespec *restrict timeout)
{
    siginfo_t own, *answer = info ? info : &own;
    int number = LIBC_NEXT(sigtimedwait)(set, answer, timeout);
    if (number <= 0 || !windows_reclaim_knock(answer))
        return number;
    errno = EINTR;
    return -1;
}
#endif
