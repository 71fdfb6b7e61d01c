/* A container's seccomp filter cannot be read, but it can be tried. */
#ifndef PLAN_FILTERS_H
#define PLAN_FILTERS_H

/* How many filters this process is under, if a child survives all the system calls that counting
 * makes. Otherwise 0. */
unsigned filters_known_harmless(void);

#endif
