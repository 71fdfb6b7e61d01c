#include "environment.h"

#include "text.h"

#include <sys/auxv.h>
#include <unistd.h>

/* Not getenv: some programs, shells above all, bring their own, which does not work before main. */
const char *environment_find(const char *name)
{
    for (char **variable = environ; variable && *variable; variable++) {
        const char *rest = after_prefix(*variable, name);
        if (rest && rest[0] == '=')
            return rest + 1;
    }
    return NULL;
}

const char *environment_value(const char *name)
{
    const char *value = getauxval(AT_SECURE) ? NULL : environment_find(name);
    return value && value[0] ? value : NULL;
}

bool environment_shows_valgrind(void)
{
    return after_first(environment_value("LD_PRELOAD"), "/vgpreload_core") != NULL;
}
