#ifndef GMON2_DISPATCH_H
#define GMON2_DISPATCH_H

#include <signal.h>

/* The runtime's one signal handler: samples, dumps, and last words. */
void dispatch_signal(int number, siginfo_t *info, void *context);

#endif
