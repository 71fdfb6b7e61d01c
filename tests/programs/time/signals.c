/* A program that takes charge of its signals. It REQUIREs what it would see unprofiled. */
#include "load.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <unistd.h>

extern char __executable_start[], etext[];

static volatile sig_atomic_t received[NSIG];

SPINNING_FUNCTION(busy, 150)
SPINNING_FUNCTION(a_few_ticks, 20)

UNPROFILED static void note(int number)
{
    received[number]++;
}

PART_OF_CALLER sigset_t every_signal(void)
{
    sigset_t all;
    sigfillset(&all);
    return all;
}

PART_OF_CALLER sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

PART_OF_CALLER void change_mask(int how, sigset_t set)
{
    REQUIRE(pthread_sigmask(how, &set, NULL) == 0);
}

PART_OF_CALLER int is_blocked(int number)
{
    sigset_t mask;
    REQUIRE(sigprocmask(SIG_BLOCK, NULL, &mask) == 0);
    return sigismember(&mask, number);
}

PART_OF_CALLER struct sigaction action_of(int number)
{
    struct sigaction action;
    REQUIRE(sigaction(number, NULL, &action) == 0);
    return action;
}

DISTINCT void *busy_and_blocked(void *argument)
{
    busy();
    REQUIRE(is_blocked(SIGURG) && is_blocked(SIGPROF) && is_blocked(SIGINT));
    return argument;
}

SCENARIO(worker_inherits_a_full_mask)
{
    change_mask(SIG_BLOCK, every_signal());
    pthread_t thread = start_thread(busy_and_blocked, NULL);
    change_mask(SIG_UNBLOCK, every_signal());
    REQUIRE(!is_blocked(SIGURG));
    join_thread(thread);
}

SCENARIO(worker_gets_a_full_mask_by_attribute)
{
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all = every_signal();
    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setsigmask_np(&attributes, &all) == 0);
    REQUIRE(pthread_create(&thread, &attributes, busy_and_blocked, NULL) == 0);
    join_thread(thread);
}

SCENARIO(main_blocks_everything)
{
    sigset_t all = every_signal();
    REQUIRE(sigprocmask(SIG_SETMASK, &all, NULL) == 0);
    busy_and_blocked(NULL);
}

SCENARIO(started_with_everything_blocked)
{
    busy_and_blocked(NULL);
}

DISTINCT void busy_handler(int number)
{
    (void)number;
    busy();
}

SCENARIO(handler_blocks_everything)
{
    struct sigaction action = {.sa_handler = busy_handler, .sa_mask = every_signal()};
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);
    raise(SIGUSR1);
    action = action_of(SIGUSR1);
    REQUIRE(sigismember(&action.sa_mask, SIGURG) && !is_blocked(SIGURG));
}

SCENARIO(resets_every_handler)
{
    REQUIRE(action_of(SIGURG).sa_handler == SIG_DFL);
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    busy();
    REQUIRE(action_of(SIGURG).sa_handler == SIG_DFL);
}

SCENARIO(ignores_every_signal)
{
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    busy();
    REQUIRE(signal(SIGURG, SIG_DFL) == SIG_IGN);
}

SCENARIO(catches_every_signal)
{
    struct sigaction action = {.sa_handler = note, .sa_mask = only(SIGHUP), .sa_flags = SA_NODEFER};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &action, NULL);
    busy();
    for (int number = 1; number < NSIG; number++)
        REQUIRE(received[number] == 0);
    action = action_of(SIGURG);
    REQUIRE(action.sa_handler == note);
    REQUIRE(sigismember(&action.sa_mask, SIGHUP) && !sigismember(&action.sa_mask, SIGINT));
    REQUIRE((action.sa_flags & (SA_NODEFER | SA_SIGINFO | SA_RESTART | SA_ONSTACK)) == SA_NODEFER);
}

SCENARIO(polls_for_signals)
{
    sigset_t all = every_signal(), pending;
    struct signalfd_siginfo details;
    change_mask(SIG_BLOCK, all);
    int descriptor = signalfd(-1, &all, SFD_NONBLOCK);
    for (CPU_MS(100)) {
        REQUIRE(sigtimedwait(&all, NULL, &(struct timespec){0}) == -1 && errno == EAGAIN);
        REQUIRE(read(descriptor, &details, sizeof details) == -1 && errno == EAGAIN);
        REQUIRE(sigpending(&pending) == 0 && sigisemptyset(&pending));
    }
    busy();
}

/* Brief work between system calls may meet no tick, and then its time goes to the next sample. */
PART_OF_CALLER void busy_after_brief_work(void)
{
    spin_ms(20);
    busy();
}

PART_OF_CALLER void alarm_after_work(void)
{
    spin_ms(0.3);
    REQUIRE(setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 100}, NULL) == 0);
}

SCENARIO(waits_for_signals)
{
    sigset_t all = every_signal(), none;
    sigemptyset(&none);
    signal(SIGALRM, note);
    change_mask(SIG_BLOCK, all);
    for (int round = 1; round <= 100; round++) {
        int number;
        alarm_after_work();
        REQUIRE(sigwait(&all, &number) == 0 && number == SIGALRM);
        alarm_after_work();
        REQUIRE(sigwaitinfo(&all, NULL) == SIGALRM);
        alarm_after_work();
        REQUIRE(sigsuspend(&none) == -1 && received[SIGALRM] == round);
    }
    busy_after_brief_work();
}

/* The alarm repeats, since one may come before the pause does. */
SCENARIO(pauses)
{
    signal(SIGALRM, note);
    REQUIRE(setitimer(ITIMER_REAL, &(struct itimerval){{0, 700}, {0, 700}}, NULL) == 0);
    for (int round = 0; round < 150; round++) {
        spin_ms(0.3);
        int before = received[SIGALRM];
        REQUIRE(pause() == -1 && received[SIGALRM] > before);
    }
    REQUIRE(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL) == 0);
    busy_after_brief_work();
}

DISTINCT void *work_then_hang_up(void *descriptor)
{
    change_mask(SIG_BLOCK, every_signal());
    busy();
    close(*(int *)descriptor);
    return NULL;
}

SCENARIO(polls_beside_a_worker)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    pthread_t thread = start_thread(work_then_hang_up, &ends[1]);
    REQUIRE(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, -1) == 1);
    join_thread(thread);
}

SCENARIO(sleeps_between_work)
{
    struct timespec moment = {.tv_nsec = 1000};
    for (int round = 0; round < 1000; round++) {
        spin_ms(0.03);
        REQUIRE(ppoll(NULL, 0, &moment, NULL) == 0);
        REQUIRE(nanosleep(&moment, NULL) == 0);
    }
    busy_after_brief_work();
}

SCENARIO(own_sigprof)
{
    signal(SIGPROF, note);
    REQUIRE(setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL) == 0);
    busy();
    REQUIRE(setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL) == 0);
    printf("%f\n", received[SIGPROF] * 0.01);
}

SCENARIO(own_profil)
{
    static unsigned short bins[1 << 16];
    long samples = 0;
    REQUIRE(profil(bins, sizeof bins, (size_t)__executable_start, 0x10000) == 0);
    busy();
    REQUIRE(profil(bins, 0, 0, 0) == 0);
    for (long i = 0; i < (etext - __executable_start) / 2; i++)
        samples += bins[i];
    printf("%f\n", (double)samples / (double)sysconf(_SC_CLK_TCK));
}

UNPROFILED static void note_value(int number, siginfo_t *info, void *context)
{
    (void)context;
    received[number] += info->si_code == SI_QUEUE ? info->si_value.sival_int : 1;
}

/* Signals sent to the process cannot merge with a tick, which is sent to the thread. */
SCENARIO(own_sigurg)
{
    struct sigaction action = {.sa_sigaction = note_value, .sa_flags = SA_SIGINFO};
    REQUIRE(sigaction(SIGURG, &action, NULL) == 0);
    for (int i = 0; i < 20; i++) {
        spin_ms(1);
        REQUIRE(kill(getpid(), SIGURG) == 0);
        REQUIRE(sigqueue(getpid(), SIGURG, (union sigval){.sival_int = 100}) == 0);
    }
    busy_after_brief_work();
    REQUIRE(received[SIGURG] == 20 * 101);
}

SCENARIO(own_sigurg_from_a_timer)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    timer_t timer;
    signal(SIGURG, note);
    REQUIRE(timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
    busy();
    REQUIRE(received[SIGURG] == 1);
}

SCENARIO(own_sigurg_while_blocked)
{
    signal(SIGURG, note);
    change_mask(SIG_BLOCK, only(SIGURG));
    REQUIRE(kill(getpid(), SIGURG) == 0);
    a_few_ticks();
    REQUIRE(received[SIGURG] == 0);
    change_mask(SIG_UNBLOCK, only(SIGURG));
    REQUIRE(received[SIGURG] == 1);
    busy();
}

SCENARIO(own_sigurg_once)
{
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESETHAND};
    REQUIRE(sigaction(SIGURG, &action, NULL) == 0);
    a_few_ticks();
    REQUIRE(kill(getpid(), SIGURG) == 0 && kill(getpid(), SIGURG) == 0);
    REQUIRE(received[SIGURG] == 1 && action_of(SIGURG).sa_handler == SIG_DFL);
    busy();
}

/* Only a signal that the runtime leaves alone is certain to reach signalfd. */
SCENARIO(reads_sigurg_from_signalfd)
{
    sigset_t urgent = only(SIGURG);
    struct signalfd_siginfo details;
    change_mask(SIG_BLOCK, urgent);
    int descriptor = signalfd(-1, &urgent, SFD_NONBLOCK);
    raise(SIGURG);
    busy();
    REQUIRE(read(descriptor, &details, sizeof details) == sizeof details);
    REQUIRE(details.ssi_code == SI_TKILL);
}

SCENARIO_MAIN
