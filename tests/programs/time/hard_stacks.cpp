/* Moments at which an unwinder in a signal handler is known to crash or to deadlock. */
#include "calls/fiber.h"

#include <dlfcn.h>
#include <stdexcept>

extern "C" {
void library_calls_back(void (*callback)(void));
void library_work(double duration);

DISTINCT void throws()
{
    throw std::runtime_error("thrown through a library");
}

SCENARIO(exceptions)
{
    for (CPU_MS(200)) {
        try {
            library_calls_back(throws);
        } catch (const std::runtime_error &) {
        }
    }
}

DISTINCT void *loads_and_unloads(void *name)
{
    for (CPU_MS(100)) {
        void *library = dlopen(static_cast<char *>(name), RTLD_NOW);
        REQUIRE(library);
        reinterpret_cast<void (*)(double)>(dlsym(library, "library_work"))(0.02);
        REQUIRE(dlclose(library) == 0);
    }
    return nullptr;
}

DISTINCT void *allocates(void *argument)
{
    for (CPU_MS(100)) {
        for (size_t size = 1; size < 100000; size += 97) {
            void *volatile block = malloc(size);
            free(block);
        }
    }
    return argument;
}

SCENARIO(loader_and_allocator)
{
    pthread_t first = start_thread(loads_and_unloads, scenario_arguments[0]);
    pthread_t second = start_thread(loads_and_unloads, scenario_arguments[1]);
    allocates(nullptr);
    join_thread(first);
    join_thread(second);
}

DISTINCT void uses_library()
{
    library_work(200);
    __asm__ volatile("");
}

SCENARIO(on_a_fiber)
{
    run_on_fiber(uses_library, 1 << 14);
}

#ifdef __x86_64__
/* Code in no module counts down its first argument, with its second as stack and frame pointer. */
SCENARIO(generated_code)
{
    static const char code[] = "\x55"         /* push %rbp */
                               "\x48\x89\xf5" /* mov %rsi, %rbp */
                               "\x48\x87\xf4" /* xchg %rsi, %rsp */
                               "\x48\xff\xcf" /* 1: dec %rdi */
                               "\x75\xfb"     /* jnz 1b */
                               "\x48\x89\xf4" /* mov %rsi, %rsp */
                               "\x5d\xc3";    /* pop %rbp; ret */
    void *page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(page != MAP_FAILED);
    memcpy(page, code, sizeof code);
    REQUIRE(mprotect(page, 4096, PROT_READ | PROT_EXEC) == 0);
    for (CPU_MS(200))
        reinterpret_cast<void (*)(long, long)>(page)(300000, 4096);
}
#endif
}

SCENARIO_MAIN
