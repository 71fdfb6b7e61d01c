/* Each scenario calls leaf 1000 times, and some make their directory unusable. */
#include "process.h"

#include <sys/auxv.h>
#include <sys/stat.h>

EMPTY_FUNCTION(leaf)

SCENARIO(stays)
{
    call_times(leaf, 1000);
    printf("%d\n", getpid());
}

SCENARIO(removes_its_directory)
{
    char name[] = "scratch-XXXXXX";
    char path[4096];
    REQUIRE(mkdtemp(name) && realpath(name, path) && chdir(path) == 0 && rmdir(path) == 0);
    stays();
}

SCENARIO(enters_directory)
{
    REQUIRE(chdir(scenario_arguments[0]) == 0);
    stays();
}

SCENARIO(loses_write_access)
{
    if (getuid() == 0)
        REQUIRE(setgid(65534) == 0 && setuid(65534) == 0);
    else
        REQUIRE(chmod(".", 0555) == 0);
    stays();
}

SCENARIO(privileged)
{
    if (!getauxval(AT_SECURE))
        exit(77);
    if (scenario_arguments[0])
        removes_its_directory();
    else
        stays();
}

SCENARIO_MAIN
