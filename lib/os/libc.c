#include "libc.h"

#include "compiler.h"

#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A static libc has these under a second name, which ours does not hide. */
extern __typeof__(pthread_create) __pthread_create_2_1 __attribute__((weak)); /* glibc */
extern __typeof__(pthread_create) __pthread_create __attribute__((weak));     /* musl */
extern __typeof__(sigaction) __sigaction __attribute__((weak));
extern __typeof__(dlclose) __dlclose __attribute__((weak));

/* A weak reference pulls no member out of libc.a. These pull in the ones above. */
__attribute__((used)) static void *const anchors[] = {
    (void *)timer_create,
    (void *)pthread_exit,
    (void *)posix_spawn,
};

static void *next_sigaction, *next_execve;

bool libc_is_static(void)
{
    return __pthread_create_2_1 || __pthread_create;
}

void *libc_next(void **cache, const char *name)
{
    void *function = READ_SHARED(*cache);
    if (!function && !libc_is_static()) {
        function = dlsym(RTLD_NEXT, name);
        WRITE_SHARED(*cache, function);
    }
    return function;
}

void libc_prepare(void)
{
    libc_next(&next_sigaction, "sigaction");
    libc_next(&next_execve, "execve");
}

int libc_pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                        void *(*routine)(void *), void *argument)
{
    static void *cache;
    __typeof__(&pthread_create) create = libc_next(&cache, "pthread_create");
    if (!create)
        create = __pthread_create_2_1 ? __pthread_create_2_1 : __pthread_create;
    return create ? create(handle, attributes, routine, argument) : EAGAIN;
}

int libc_sigaction(int number, const struct sigaction *action, struct sigaction *old_action)
{
    /* The second name also passes by ThreadSanitizer, which would put our signals off. */
    __typeof__(&sigaction) set = __sigaction;
    if (!set)
        set = libc_next(&next_sigaction, "sigaction");
    return set(number, action, old_action);
}

int libc_execve(const char *path, char *const arguments[], char *const environment[])
{
    __typeof__(&execve) execute = libc_next(&next_execve, "execve");
    return execute ? execute(path, arguments, environment)
                   : (int)syscall(SYS_execve, path, arguments, environment);
}

int libc_dlclose(void *handle)
{
    static void *cache;
    __typeof__(&dlclose) unload = libc_next(&cache, "dlclose");
    if (!unload)
        unload = __dlclose;
    return unload ? unload(handle) : 0;
}

void libc_cxa_finalize(void *library)
{
    static void *cache;
    void (*finalize)(void *) = libc_next(&cache, "__cxa_finalize");
    if (finalize)
        finalize(library);
}
