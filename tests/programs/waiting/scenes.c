/* The first argument names a scene. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <gmon2.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "load.h"

#define SCENE __attribute__((noinline))

enum { WAIT_MS = 200 };

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

SCENE static void nap(void)
{
    usleep(WAIT_MS * 1000);
}

static void *spin_for_ever(void *unused)
{
    for (;;)
        __asm__ volatile("");
    return unused;
}

static long voluntary_switches(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* A wait that was interrupted and then went on has blocked twice. */
#define TIMED(name, call)                                                                          \
    do {                                                                                           \
        long switches = voluntary_switches();                                                      \
        double before = seconds();                                                                 \
        int error = (call) < 0 ? errno : 0;                                                        \
        double took = seconds() - before;                                                          \
        switches = voluntary_switches() - switches;                                                \
        printf("%s %d %f %ld\n", name, error, took, switches);                                     \
    } while (0)

static int wait_for_semaphore(void)
{
    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += WAIT_MS * 1000000L;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    return sem_timedwait(&semaphore, &until);
}

static void undisturbed(void)
{
    pthread_create(&(pthread_t){0}, NULL, spin_for_ever, NULL);
    int set = epoll_create1(0), threads = 0;
    TIMED("poll", poll(NULL, 0, WAIT_MS));
    TIMED("epoll_wait", epoll_wait(set, &(struct epoll_event){0}, 1, WAIT_MS));
    TIMED("nanosleep", nanosleep(&(struct timespec){0, WAIT_MS * 1000000L}, NULL));
    TIMED("sem_timedwait", wait_for_semaphore());
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *entry; (entry = readdir(tasks));)
        threads += *entry->d_name != '.';
    fprintf(stderr, "threads: %d\n", threads);
}

static void *serve(void *name)
{
    pthread_setname_np(pthread_self(), name);
    gmon2_region_begin("request");
    gmon2_region_begin(name);
    nap();
    gmon2_region_end();
    gmon2_region_end();
    nap();
    return NULL;
}

static void regions(void)
{
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, serve, "a/b");
    pthread_create(&threads[1], NULL, serve, "caf\xe9");
    if (fork() == 0) {
        serve("child");
        exit(0);
    }
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    wait(NULL);
}

SCENE static void while_off(void)
{
    nap();
}

static void switched(void)
{
    moncontrol(0);
    while_off();
    moncontrol(1);
    gmon2_thread_control(0);
    while_off();
    gmon2_thread_control(1);
    nap();
}

static void undumpable(void)
{
    prctl(PR_SET_DUMPABLE, 0);
    spin_ms(100);
    nap();
}

static void stopped(void)
{
    pid_t child = fork();
    if (child == 0) {
        raise(SIGSTOP);
        exit(0);
    }
    waitpid(child, NULL, WUNTRACED);
    nap();
    kill(child, SIGCONT);
    wait(NULL);
}

static void *nap_in_thread(void *unused)
{
    nap();
    return unused;
}

static void first_thread_leaves(void)
{
    pthread_create(&(pthread_t){0}, NULL, nap_in_thread, NULL);
    pthread_exit(NULL);
}

/* The loader puts the second where the first was. */
static void plugins(void)
{
    for (int i = 0; i < 2; i++) {
        void *plugin = dlopen(i ? "./two.so" : "./one.so", RTLD_NOW);
        ((void (*)(void))dlsym(plugin, i ? "nap_two" : "nap_one"))();
        dlclose(plugin);
    }
}

SCENE static void on_event(void)
{
    int set = epoll_create1(0);
    epoll_ctl(set, EPOLL_CTL_ADD, eventfd(0, 0), &(struct epoll_event){.events = EPOLLIN});
    epoll_wait(set, &(struct epoll_event){0}, 1, WAIT_MS / 2);
}

SCENE static void on_named_pipe(void)
{
    mkfifo("fifo", 0600);
    int fifo = open("fifo", O_RDWR);
    fd_set set = {0};
    FD_SET(fifo, &set);
    select(fifo + 1, &set, NULL, NULL, &(struct timeval){0, WAIT_MS * 500});
}

SCENE static void on_nothing(void)
{
    poll(NULL, 0, WAIT_MS / 2);
}

SCENE static void on_file_lock(void)
{
    int first = open("lock", O_RDWR | O_CREAT, 0600);
    flock(first, LOCK_EX);
    if (fork() == 0) {
        nap();
        _exit(0);
    }
    close(first);
    flock(open("lock", O_RDWR), LOCK_EX);
}

static void descriptors(void)
{
    on_event();
    on_named_pipe();
    on_nothing();
    on_file_lock();
}

SCENE static void *await_work(void *unused)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&mutex);
    for (;;)
        pthread_cond_wait(&has_work, &mutex);
    return unused;
}

static void idle_pool(void)
{
    for (int i = 0; i < 8; i++)
        pthread_create(&(pthread_t){0}, NULL, await_work, NULL);
    for (int i = 0; i < 5; i++) {
        for (clock_t end = clock() + CLOCKS_PER_SEC / 50; clock() < end;)
            ;
        nap();
    }
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } SCENES[] = {
        {"undisturbed", undisturbed}, {"regions", regions},
        {"switched", switched},       {"undumpable", undumpable},
        {"stopped", stopped},         {"first_thread_leaves", first_thread_leaves},
        {"plugins", plugins},         {"descriptors", descriptors},
        {"idle_pool", idle_pool},
    };
    for (size_t i = 0; count > 1 && i < sizeof SCENES / sizeof *SCENES; i++) {
        if (strcmp(words[1], SCENES[i].name) == 0) {
            SCENES[i].play();
            return 0;
        }
    }
    return 2;
}
