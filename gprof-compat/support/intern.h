#ifndef SUPPORT_INTERN_H
#define SUPPORT_INTERN_H

/* A copy that lasts until exit, and is the same for equal strings. NULL stays NULL. */
const char *intern(const char *text);

#endif
