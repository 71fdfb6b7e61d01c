#include "environment.h"

#include "text.h"

#include <sys/auxv.h>
#include <unistd.h>

/* Not getenv: some programs, shells above all, bring their own, which does not work before main. */
const char *environment_value(const char *name)
{
    if (getauxval(AT_SECURE))
        return NULL;
    for (char **variable = environ; variable && *variable; variable++) {
        const char *rest = after_prefix(*variable, name);
        if (rest && rest[0] == '=')
            return rest[1] ? rest + 1 : NULL;
    }
    return NULL;
}
