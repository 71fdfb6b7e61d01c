/* Usage: loads ROUNDS [PLUGIN FUNCTION]... Calls linked_entry, and in each round loads each plugin,
 * calls its function and unloads it. A thread runs meanwhile. */
#include "load.h"

#include <dlfcn.h>
#include <unistd.h>

enum { TIMES = 3000 };

void linked_entry(void);

static void *sleeps(void *unused)
{
    pause();
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    pthread_create(&thread, NULL, sleeps, NULL);
    for (int i = 0; i < TIMES; i++)
        linked_entry();
    for (long round = strtol(argv[1], NULL, 10); round > 0; round--)
        for (int i = 2; i + 1 < argc; i += 2) {
            void *plugin = dlopen(argv[i], RTLD_LAZY);
            REQUIRE(plugin);
            call_times((void (*)(void))dlsym(plugin, argv[i + 1]), TIMES);
            dlclose(plugin);
        }
    puts("done");
    return 0;
}
