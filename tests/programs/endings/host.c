/* A host that knows nothing of profiling. What a plug-in set up must outlast the plug-in. */
#include "plugin.h"
#include "process.h"

#include <signal.h>

static void *use_plugin(void *unused)
{
    struct plugin plugin = load_plugin("./plugin.so");
    plugin.call(500);
    unload_plugin(plugin);
    spin_ms(15);
    return unused;
}

SCENARIO(exits)
{
    join_thread(start_thread(use_plugin, NULL));
    use_plugin(NULL);
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    REQUIRE(status_of(child) == 0);
}

SCENARIO(is_terminated)
{
    exits();
    raise(SIGTERM);
}

SCENARIO_MAIN
