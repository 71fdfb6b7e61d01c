#include "libc.h"

#include "compiler.h"
#include "linked_version.h"
#include "symbols.h"
#include "text.h"

#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A static libc has these under a second name, which ours does not hide. */
#ifdef __GLIBC__
#include <gnu/libc-version.h>
#include <string.h>
#define static_pthread_create __pthread_create_2_1
extern __typeof__(sigaction) __sigaction;
#else
#define static_pthread_create __pthread_create
extern __typeof__(sigaction) __sigaction __attribute__((weak)); /* musl's shared libc hides it */
#endif
extern __typeof__(pthread_create) static_pthread_create __attribute__((weak));
extern __typeof__(dlclose) __dlclose __attribute__((weak));

/* A weak reference pulls no member out of libc.a. These pull in the ones above. */
__attribute__((used)) static void *const anchors[] = {
    (void *)timer_create,
    (void *)pthread_exit,
    (void *)pthread_detach,
    (void *)posix_spawn,
};

bool libc_is_static(void)
{
    return static_pthread_create != NULL;
}

/* The function of this name and version in the library that holds `function`, else that itself. */
static void *in_version(void *function, const char *name, const char *version)
{
    struct image library;
    const ElfW(Sym) *symbol = function && library_image_at((uintptr_t)function, &library)
                                  ? image_definition(&library, name, version)
                                  : NULL;
    /* The value of an IFUNC is its resolver. */
    bool is_plain = symbol && ELF32_ST_TYPE(symbol->st_info) == STT_FUNC;
    return is_plain ? (void *)(library.bias + symbol->st_value) : function;
}

void *libc_next_by_name(const char *name)
{
    if (libc_is_static())
        return NULL;
    void *next = dlsym(RTLD_NEXT, name);
    if (!next)
        dlerror(); /* or the program would find it */
    /* Before glibc 2.36, RTLD_NEXT gives the oldest version. */
    return in_version(next, name, NULL);
}

/* Before glibc 2.34, the link line may put libpthread or libdl before the runtime. */
static void *last_before_runtime(const char *name)
{
    void *found = NULL;
    struct image image;
    struct start_up_walk walk = {0};
    while (start_up_next_image(&walk, &image) &&
           !image_holds_code(&image, (uintptr_t)runtime_code_start)) {
        const ElfW(Sym) *symbol = image_definition(&image, name, NULL);
        if (symbol && image.segments != executable_image.segments)
            found = (void *)(image.bias + symbol->st_value);
    }
    return found;
}

#define NAME_OF(name) #name,
static const char names[][20] = {LIBC_FUNCTIONS(NAME_OF)};

void *libc_next(enum libc_function function)
{
    static void *found[LIBC_FUNCTION_COUNT];

    void *next = READ_SHARED(found[function]);
    if (!next) {
        next = libc_next_by_name(names[function]);
        if (!next && !libc_is_static())
            next = last_before_runtime(names[function]);
        WRITE_SHARED(found[function], next);
    }
    return next;
}

void *libc_next_for(enum libc_function function, uintptr_t caller)
{
    const char *version = linked_version(names[function], caller);
    void *next = libc_next(function);
    return version ? in_version(next, names[function], version) : next;
}

static int minor_version;

int glibc_minor_version(void)
{
    return minor_version;
}

void libc_prepare(void)
{
#ifdef __GLIBC__
    const char *digits = gnu_get_libc_version() + strlen("2.");
    minor_version = (int)take_number(&digits, 10);
#endif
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
        create = static_pthread_create;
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
    loader_before_dlclose();
    int result = unload ? unload(handle) : 0;
    loader_after_dlclose();
    return result;
}

void libc_cxa_finalize(void *library)
{
    void (*finalize)(void *) = libc_next(LIBC___cxa_finalize);
    if (finalize)
        finalize(library);
}
