#include "support/thread.h"

#include <signal.h>

GThread *start_helper_thread(const char *name, GThreadFunc run, void *closure, GError **error)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    GThread *thread = g_thread_try_new(name, run, closure, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return thread;
}
