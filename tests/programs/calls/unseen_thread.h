/* Starts a thread the way libc itself does, so that no interposer sees it. */
#ifndef UNSEEN_THREAD_H
#define UNSEEN_THREAD_H

#include "load.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

PART_OF_CALLER pthread_t start_unseen_thread(void *(*routine)(void *), void *argument)
{
    __typeof__(pthread_create) *create = dlsym(dlopen(LIBC_SO, RTLD_NOW), "pthread_create");
    pthread_t thread;
    REQUIRE(create && create(&thread, NULL, routine, argument) == 0);
    return thread;
}

#endif
