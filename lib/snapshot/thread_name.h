#ifndef GMON2_THREAD_NAME_H
#define GMON2_THREAD_NAME_H

#include "record/recorder.h"

/* Reads the thread's present name, if the full profile needs it and the thread is still there.
 * With signals blocked. */
void refresh_thread_name(struct recorder *recorder);

#endif
