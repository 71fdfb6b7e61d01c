/* libc's own functions behind the names that the runtime interposes. */
#ifndef GMON2_LIBC_H
#define GMON2_LIBC_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* clang-format off */
#define LIBC_FUNCTIONS(each) \
    each(__cxa_finalize) each(_Fork) each(abort) each(chroot) each(dlclose) each(execve) \
    each(getppid) each(popen) each(posix_spawn) each(posix_spawnp) each(pthread_create) \
    each(sigaction) each(system) each(mlockall) each(__libc_start_main) \
    each(seteuid) each(setresuid) each(setreuid) each(setuid) each(sigtimedwait) each(sigwaitinfo)
/* clang-format on */

#define LIBC_ENUMERATOR(name) LIBC_##name,
enum libc_function { LIBC_FUNCTIONS(LIBC_ENUMERATOR) LIBC_FUNCTION_COUNT };

/* Looks them all up ahead of need: dlsym takes the loader's lock, and clears dlerror. */
void libc_prepare(void);

bool libc_is_static(void);

/* The 41 of the glibc 2.41 that the program runs on; 0 on another libc. After libc_prepare. */
int glibc_minor_version(void);

/* That of a function which nobody interposes. */
uintptr_t libc_address(void);

/* The next definition after ours. NULL in a static program. */
#define LIBC_NEXT(name) ((__typeof__(&(name)))libc_next(LIBC_##name))
void *libc_next(enum libc_function function);
void *libc_next_by_name(const char *name);

/* The same, in the version that the interposer's caller was linked against. */
#define LIBC_NEXT_FOR_CALLER(name) ((__typeof__(&(name)))libc_next_for(LIBC_##name, RETURN_ADDRESS))
void *libc_next_for(enum libc_function function, uintptr_t caller);

int libc_pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                        void *(*routine)(void *), void *argument);
int libc_sigaction(int number, const struct sigaction *action, struct sigaction *old_action);
int libc_execve(const char *path, char *const arguments[], char *const environment[]);
int libc_dlclose(void *handle);
void libc_cxa_finalize(void *library);

#endif
