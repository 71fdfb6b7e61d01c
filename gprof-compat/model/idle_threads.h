/* Threads that did next to nothing, as those of a pool. Their waits seldom explain a delay. */
#ifndef MODEL_IDLE_THREADS_H
#define MODEL_IDLE_THREADS_H

#include "model/profile.h"

/* Call it while the profile is whole, with its waits apart from its samples. */
void profile_find_idle_threads(struct profile *profile);

bool is_of_idle_thread(const struct profile *profile, const struct labels *labels);

#endif
