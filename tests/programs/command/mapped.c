/* Runs code whose file is deleted, moved or was never there. */
#include "load.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef HOT
#define HOT hot
#endif

SPINNING_FUNCTION(HOT, 40)

static int filled(int descriptor, const char *path)
{
    REQUIRE(sendfile(descriptor, open(path, O_RDONLY), NULL, 1 << 24) > 0);
    return descriptor;
}

static void *use_codec(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    ((void (*)(void))dlsym(library, "compress_all"))();
    return library;
}

static void *use_codec_in_memory(void)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d",
             filled(memfd_create("codec", 0), "libcodec.so"));
    return use_codec(path);
}

SCENARIO(library_deleted)
{
    use_codec("./libcodec.so");
    REQUIRE(unlink("libcodec.so") == 0);
}

SCENARIO(library_closed_and_deleted)
{
    dlclose(use_codec("./libcodec.so"));
    REQUIRE(unlink("libcodec.so") == 0);
}

SCENARIO(library_in_memory)
{
    use_codec_in_memory();
}

SCENARIO(library_in_memory_closed)
{
    dlclose(use_codec_in_memory());
}

SCENARIO(library_by_relative_path)
{
    REQUIRE(chdir("plugins") == 0);
    use_codec("./libcodec.so");
    REQUIRE(chdir("..") == 0);
}

SCENARIO(library_moved)
{
    use_codec("./libcodec.so");
    REQUIRE(rename("libcodec.so", "plugins/libcodec.so") == 0);
}

SCENARIO(stay)
{
    HOT();
}

SCENARIO(rename_file)
{
    HOT();
    REQUIRE(rename(scenario_arguments[0], scenario_arguments[1]) == 0);
}

SCENARIO(run_from_memory)
{
    fexecve(filled(memfd_create("prog", MFD_CLOEXEC), "prog"), (char *[]){"prog", "stay", NULL},
            environ);
    abort();
}

static void count_down(long rounds)
{
    while (rounds--)
        __asm__ volatile("");
}

static void write_perf_map(const char *format, const void *code)
{
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    FILE *map = fopen(path, "w");
    fprintf(map, format, (unsigned long)code);
    fclose(map);
    puts(path);
}

/* Copies that function to a place that all processes agree on, and lists it as a JIT compiler does.
 * The format gets its address. */
static void run_generated(const char *format)
{
    enum { SIZE = 4096, CODE_SIZE = 64 };
    char *code = mmap((void *)0x30000000, SIZE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    memcpy(code, (const void *)count_down, CODE_SIZE);
    __builtin___clear_cache(code, code + CODE_SIZE);
    REQUIRE(mprotect(code, SIZE, PROT_READ | PROT_EXEC) == 0);
    write_perf_map(format, code);
    for (CPU_MS(40))
        ((void (*)(long))code)(100000);
}

/* A process for each argument. */
SCENARIO(generate)
{
    for (char **format = scenario_arguments; *format; format++) {
        if (fork() == 0) {
            run_generated(*format);
            return;
        }
        wait(NULL);
    }
}

/* As V8 does with its builtins. The code lies as far into the file as into the program. */
SCENARIO(map_own_code_again)
{
    Dl_info program;
    REQUIRE(dladdr((const void *)count_down, &program));
    size_t offset = (const char *)count_down - (const char *)program.dli_fbase;
    size_t size = offset + 4096;
    char *copy = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE, open("prog", O_RDONLY), 0);
    write_perf_map("1000 10 elsewhere\n", NULL);
    for (CPU_MS(40))
        ((void (*)(long))(copy + offset))(100000);
    sleep(2);
    REQUIRE(munmap(copy, size) == 0);
}

SCENARIO_MAIN
