/* libc's own functions behind the names that the runtime interposes. */
#ifndef GMON2_LIBC_H
#define GMON2_LIBC_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* Looks up, ahead of need, the functions that a signal handler may call. */
void libc_prepare(void);

bool libc_is_static(void);

/* The next definition after ours, looked up once and kept in *cache. NULL in a static program. */
void *libc_next(void **cache, const char *name);

int libc_pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                        void *(*routine)(void *), void *argument);
int libc_sigaction(int number, const struct sigaction *action, struct sigaction *old_action);
int libc_execve(const char *path, char *const arguments[], char *const environment[]);
int libc_dlclose(void *handle);
void libc_cxa_finalize(void *library);

#endif
