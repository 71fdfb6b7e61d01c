/* The calls that make a process without passing fork's handlers or our exec. Only the shared
 * library has this file: a static link offers no way to reach libc's own. */
#include "os/compiler.h"
#include "os/libc.h"
#include "process/fork.h"
#include "process/runtime.h"
#include "signals/carrier.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* The child inherits the mask, so it must be the one that the program believes in. */
#define WITH_TRUE_MASK(type, name, parameters, ...)                                                \
    INTERPOSER type name parameters                                                                \
    {                                                                                              \
        static void *cache;                                                                        \
        __typeof__(&(name)) next = libc_next(&cache, #name);                                       \
        bool revealed = carrier_reveal();                                                          \
        type result = next(__VA_ARGS__);                                                           \
        carrier_conceal(revealed);                                                                 \
        return result;                                                                             \
    }

#define SPAWN_PARAMETERS                                                                           \
    (pid_t *restrict child, const char *restrict file, const posix_spawn_file_actions_t *actions,  \
     const posix_spawnattr_t *restrict attributes, char *const arguments[restrict],                \
     char *const environment[restrict])

typedef FILE *stream;

WITH_TRUE_MASK(int, posix_spawn, SPAWN_PARAMETERS, child, file, actions, attributes, arguments,
               environment)
WITH_TRUE_MASK(int, posix_spawnp, SPAWN_PARAMETERS, child, file, actions, attributes, arguments,
               environment)
WITH_TRUE_MASK(int, system, (const char *command), command)
WITH_TRUE_MASK(stream, popen, (const char *command, const char *mode), command, mode)

static void *next_fork;

/* _Fork is for signal handlers, where dlsym cannot be called. */
__attribute__((constructor)) static void look_up_fork(void)
{
    libc_next(&next_fork, "_Fork");
}

INTERPOSER pid_t _Fork(void)
{
    pid_t (*next)(void) = libc_next(&next_fork, "_Fork");
    if (!runtime_is_present())
        return next();
    fork_before();
    pid_t child = next();
    if (child == 0)
        fork_in_child();
    else
        fork_in_parent();
    return child;
}
