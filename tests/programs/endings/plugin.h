/* Loads a build of plugin.c. */
#ifndef PLUGIN_H
#define PLUGIN_H

#include "load.h"

#include <dlfcn.h>

struct plugin {
    void *handle;
    void (*call)(long times);
    void (*spin)(long milliseconds);
};

PART_OF_CALLER struct plugin load_plugin(const char *path)
{
    void *handle = dlopen(path, RTLD_NOW);
    REQUIRE(handle);
    return (struct plugin){handle, (void (*)(long))dlsym(handle, "plugin_call"),
                           (void (*)(long))dlsym(handle, "plugin_spin")};
}

PART_OF_CALLER void unload_plugin(struct plugin plugin)
{
    REQUIRE(dlclose(plugin.handle) == 0);
}

#endif
