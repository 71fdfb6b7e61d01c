/* Waits of each kind, each in a function that prints how long it took.
 *
 *   waits kinds MS     each kind once, for so long
 *   waits disk MS      the two kinds that need a disk
 *   waits short MS     three kinds in turn, 1 ms at a time
 *   waits idle MS N    N threads that do nothing
 *   waits busy ROUNDS  arithmetic on every core
 */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NAMED __attribute__((noinline))

enum { PAGE = 4096, FILE_PAGES = 256 };

static long milliseconds;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static atomic_int is_locked, is_done;
static int ends[2], file;
static volatile unsigned long sink;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double deadline(void)
{
    return now() + (double)milliseconds / 1000;
}

static void check(long is_fine)
{
    if (!is_fine)
        abort();
}

static void *hold_lock(void *unused)
{
    pthread_mutex_lock(&mutex);
    is_locked = 1;
    usleep(milliseconds * 1000);
    pthread_mutex_unlock(&mutex);
    return unused;
}

static void *write_late(void *unused)
{
    usleep(milliseconds * 1000);
    check(write(ends[1], "", 1) == 1);
    return unused;
}

static void *spin(void *unused)
{
    while (!is_done)
        sink++;
    return unused;
}

static void start(void *(*routine)(void *))
{
    pthread_t thread;
    check(pthread_create(&thread, NULL, routine, NULL) == 0);
    pthread_detach(thread);
}

NAMED static void on_lock(void)
{
    start(hold_lock);
    while (!is_locked)
        usleep(50);
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

NAMED static void on_condition(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += milliseconds * 1000000;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    pthread_mutex_lock(&mutex);
    pthread_cond_timedwait(&condition, &mutex, &until);
    pthread_mutex_unlock(&mutex);
}

NAMED static void on_pipe(void)
{
    check(pipe(ends) == 0);
    start(write_late);
    check(read(ends[0], &(char){0}, 1) == 1);
}

NAMED static void on_socket(void)
{
    if (!ends[0])
        check(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    check(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, (int)milliseconds) == 0);
}

NAMED static void on_sleep(void)
{
    check(usleep(milliseconds * 1000) == 0);
}

NAMED static void on_child(void)
{
    pid_t child = fork();
    if (child == 0)
        execlp("sh", "sh", "-c", "exec sleep $0e-3", getenv("WAITS_MS"), NULL);
    check(waitpid(child, NULL, 0) == child);
}

NAMED static void on_file(void)
{
    static char pages[FILE_PAGES * PAGE];
    for (double end = deadline(); now() < end;)
        check(pwrite(file, pages, sizeof pages, 0) > 0 && fdatasync(file) == 0);
}

NAMED static void on_page_fault(void)
{
    const size_t size = (size_t)FILE_PAGES * PAGE;
    for (double end = deadline(); now() < end;) {
        posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
        char *pages = mmap(NULL, size, PROT_READ, MAP_SHARED, file, 0);
        check(pages != MAP_FAILED && madvise(pages, size, MADV_RANDOM) == 0);
        for (size_t at = 0; at < size && now() < end; at += PAGE)
            sink += pages[at];
        munmap(pages, size);
    }
}

NAMED static void compute(void)
{
    for (double end = deadline(); now() < end;) {
        for (int i = 0; i < 1000; i++)
            sink++;
    }
}

NAMED static void on_core(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
    start(spin);
    compute();
    is_done = 1;
}

struct step {
    const char *name;
    void (*take)(void);
    double seconds;
};

#define STEP(function)                                                                             \
    {                                                                                              \
#function, function, 0                                                                     \
    }

static void take_steps(struct step *steps, double for_seconds)
{
    double end = now() + for_seconds;
    do {
        for (struct step *step = steps; step->name; step++) {
            double before = now();
            step->take();
            step->seconds += now() - before;
        }
    } while (now() < end);
    for (struct step *step = steps; step->name; step++)
        printf("%s %f\n", step->name, step->seconds);
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

static void *work(void *rounds)
{
    unsigned long value = 1;
    for (long left = *(long *)rounds * 1000000; left; left--)
        value = value * value + left;
    sink = value;
    return NULL;
}

static void keep_busy(long rounds)
{
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    static pthread_t threads[CPU_SETSIZE];
    double before = now();
    for (int i = 0; i < CPU_COUNT(&cores); i++)
        check(pthread_create(&threads[i], NULL, work, &rounds) == 0);
    for (int i = 0; i < CPU_COUNT(&cores); i++)
        pthread_join(threads[i], NULL);
    printf("work %f\n", now() - before);
}

int main(int count, char **words)
{
    check(count > 2);
    milliseconds = strtol(words[2], NULL, 10);
    setenv("WAITS_MS", words[2], 1);
    file = open("waits.data", O_RDWR | O_CREAT, 0600);
    if (strcmp(words[1], "disk") == 0) {
        take_steps((struct step[]){STEP(on_file), STEP(on_page_fault), {0}}, 0);
    } else if (strcmp(words[1], "kinds") == 0) {
        take_steps((struct step[]){STEP(on_socket),
                                   STEP(on_lock),
                                   STEP(on_condition),
                                   STEP(on_pipe),
                                   STEP(on_sleep),
                                   STEP(on_child),
                                   STEP(on_file),
                                   STEP(on_page_fault),
                                   STEP(on_core),
                                   {0}},
                   0);
    } else if (strcmp(words[1], "short") == 0) {
        double seconds = (double)milliseconds / 1000;
        milliseconds = 1;
        take_steps(
            (struct step[]){
                STEP(on_sleep), STEP(on_socket), STEP(compute), STEP(on_condition), {0}},
            seconds);
    } else if (strcmp(words[1], "idle") == 0) {
        for (long left = strtol(words[3], NULL, 10); left; left--)
            start(idle);
        take_steps((struct step[]){STEP(on_sleep), {0}}, 0);
    } else {
        keep_busy(milliseconds);
    }
    return 0;
}
