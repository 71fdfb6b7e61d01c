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

bool libc_is_static(void)
{
    return __pthread_create_2_1 || __pthread_create;
}

void *libc_next_by_name(const char *name)
{
    if (libc_is_static())
        return NULL;
    void *next = dlsym(RTLD_NEXT, name);
    if (!next)
        dlerror(); /* or the program would find it */
    return next;
}

void *libc_next(enum libc_function function)
{
#define NAME_OF(name) #name,
    static const char names[][16] = {LIBC_FUNCTIONS(NAME_OF)};
    static void *found[LIBC_FUNCTION_COUNT];

    void *next = READ_SHARED(found[function]);
    if (!next) {
        next = libc_next_by_name(names[function]);
        WRITE_SHARED(found[function], next);
    }
    return next;
}

void libc_prepare(void)
{
    for (int function = 0; function < LIBC_FUNCTION_COUNT; function++)
        libc_next(function);
}

uintptr_t libc_address(void)
{
    return (uintptr_t)libc_next(LIBC_getppid);
}

int libc_pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                        void *(*routine)(void *), void *argument)
{
    __typeof__(&pthread_create) create = LIBC_NEXT(pthread_create);
    if (!create)
        create = __pthread_create_2_1 ? __pthread_create_2_1 : __pthread_create;
    return create ? create(handle, attributes, routine, argument) : EAGAIN;
}

int libc_sigaction(int number, const struct sigaction *action, struct sigaction *old_action)
{
    /* The second name also passes by ThreadSanitizer, which would put our signals off. */
    __typeof__(&sigaction) set = __sigaction;
    if (!set)
        set = LIBC_NEXT(sigaction);
    return set(number, action, old_action);
}

int libc_execve(const char *path, char *const arguments[], char *const environment[])
{
    __typeof__(&execve) execute = LIBC_NEXT(execve);
    return execute ? execute(path, arguments, environment)
                   : (int)syscall(SYS_execve, path, arguments, environment);
}

int libc_dlclose(void *handle)
{
    __typeof__(&dlclose) unload = LIBC_NEXT(dlclose);
    if (!unload)
        unload = __dlclose;
    return unload ? unload(handle) : 0;
}

void libc_cxa_finalize(void *library)
{
    void (*finalize)(void *) = libc_next(LIBC___cxa_finalize);
    if (finalize)
        finalize(library);
}
