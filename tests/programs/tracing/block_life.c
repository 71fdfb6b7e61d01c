/* Usage: block_life LIBRARY. Runs the library's block 1 + 20 + 300 + 4000 times while recording. */
#include "load.h"

#include <dlfcn.h>
#include <gmon2.h>
#include <sys/wait.h>
#include <unistd.h>

static void count_block(void *count, uintptr_t address)
{
    Dl_info symbol;
    *(int *)count += dladdr((void *)address, &symbol) && symbol.dli_sname;
}

int main(int argc, char **argv)
{
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    REQUIRE(library);
    void (*leaf)(void) = (void (*)(void))dlsym(library, "leaf");
    call_times(leaf, 50000);
    gmon2_reset();
    leaf();
    moncontrol(0);
    call_times(leaf, 50000);
    moncontrol(1);
    gmon2_thread_control(0);
    call_times(leaf, 50000);
    gmon2_thread_control(1);
    REQUIRE(gmon2_dump(NULL) == 0);

    if (fork() == 0) {
        call_times(leaf, 20);
        _exit(0);
    }
    wait(NULL);

    int heard = 0;
    struct gmon2_callbacks callbacks = {.size = sizeof callbacks, .basic_block = count_block};
    REQUIRE(gmon2_add_hook(&callbacks, &heard) == 0);
    call_times(leaf, 300);
    REQUIRE(gmon2_remove_hook(&callbacks, &heard) == 0 && heard == 300);

    gmon2_region_begin("last");
    call_times(leaf, 4000);
    gmon2_region_end();
    dlclose(library);
}
