/* Spends its time in the routine of routines.S that argv[1] names. It calls that through a pointer,
 * or by the name that -DBY_NAME gives. */
#include "load.h"

#include <dlfcn.h>
#include <sys/mman.h>

typedef void routine(long count, void *callee, void *old_return);

static DISTINCT void *return_address(void)
{
    return __builtin_return_address(0);
}

DISTINCT void *bystander(void)
{
    void *volatile address = return_address();
    return address;
}

DISTINCT void caller(routine *callee)
{
    void *next = dlsym(RTLD_DEFAULT, "pushes"), *old_return = bystander();
#ifdef BY_NAME
    routine BY_NAME;
    callee = BY_NAME;
#endif
    for (CPU_MS(150))
        callee(2000000, next, old_return);
}

int main(int count, char **words)
{
    enum { SIZE = 64 };
    void *code = count == 2 ? dlsym(RTLD_DEFAULT, words[1]) : NULL;
    REQUIRE(code);
    if (strstr(words[1], "to_be_copied")) {
        void *copy = mmap(NULL, SIZE, PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(copy != MAP_FAILED);
        code = memcpy(copy, code, SIZE);
    }
    caller((routine *)code);
}
