/* An unprofiled program: prints what it inherited, and works for longer than a sampling period. */
#include "load.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/time.h>

int main(int argc, char **argv)
{
    for (int i = 0; i < argc; i++)
        printf("[%s]", argv[i]);
    const char *mark = getenv("MARK");
    printf(" mark=%s", mark ? mark : "none");

    sigset_t blocked;
    sigset_t pending;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL)
            printf(" ignored=%d", number);
        if (sigismember(&blocked, number))
            printf(" blocked=%d", number);
        if (sigismember(&pending, number))
            printf(" pending=%d", number);
    }
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        if (fcntl(descriptor, F_GETFD) != -1)
            printf(" open=%d", descriptor);

    struct itimerval timer;
    getitimer(ITIMER_PROF, &timer);
    printf(" timer=%ld\n", (long)timer.it_interval.tv_usec);
    spin_ms(12);
    return 0;
}
