/* CPU time that the program causes outside its own code. */
#include "load.h"

#include <fcntl.h>
#include <gmon2.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

void library_leaf(void);
void library_work(double duration);
void library_calls_back(void (*callback)(void));
void *library_thread(void *argument);

static char buffer[1 << 20];

EMPTY_FUNCTION(leaf)
SPINNING_FUNCTION(own_work, 100)

DISTINCT void uses_library(void)
{
    library_work(150); /* the calling line */
    __asm__ volatile("");
}

SCENARIO(library_then_own)
{
    uses_library();
    own_work();
}

SCENARIO(through_a_callback)
{
    library_calls_back(uses_library);
}

DISTINCT void on_signal(int number)
{
    (void)number;
    uses_library();
}

SCENARIO(in_a_handler)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    raise(SIGUSR1);
}

SCENARIO(thread_of_the_library)
{
    join_thread(start_thread(library_thread, NULL));
}

SCENARIO(in_libc)
{
    for (CPU_MS(150))
        for (int i = 0; i < 300; i++)
            snprintf(buffer, sizeof buffer, "%.20g %s", i / 7.0, "text");
}

SCENARIO(in_vdso)
{
    struct timespec now;
    for (CPU_MS(150))
        for (int i = 0; i < 3000; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
}

SCENARIO(in_plt)
{
    for (CPU_MS(150))
        for (int i = 0; i < 50000; i++)
            library_leaf();
}

DISTINCT void reads(void)
{
    int zeros = open("/dev/zero", O_RDONLY);
    for (CPU_MS(250))
        REQUIRE(read(zeros, buffer, sizeof buffer) == sizeof buffer);
}

SCENARIO(short_system_calls)
{
    reads();
    own_work();
}

/* Each call lasts many ticks. Prints the seconds used. */
DISTINCT void populates(void)
{
    const size_t size = 1 << 28;
    double start = thread_cpu_ms();
    for (CPU_MS(200)) {
        void *area = mmap(NULL, size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        REQUIRE(area != MAP_FAILED && munmap(area, size) == 0);
    }
    printf("%f\n", (thread_cpu_ms() - start) / 1000);
}

SCENARIO(long_system_calls)
{
    populates();
    own_work();
}

SCENARIO(in_the_hook)
{
    for (CPU_MS(300))
        call_times(leaf, 50000);
}

SCENARIO(every_kind)
{
    own_work();
    uses_library();
    reads();
    moncontrol(0);
    spin_ms(200);
}

SCENARIO_MAIN
