/* A JIT compiler may map part of its own binary once more, near the code that it generates, as V8
 * does with its builtins. Its perf map leaves that copy out, and it is unmapped before the process
 * writes its profile. So the mappings of processes with a perf map are noted while they run. */
#ifndef WATCH_CODE_COPIES_H
#define WATCH_CODE_COPIES_H

#include <sys/types.h>

#include "symbols/symbolizer.h"

/* Of this process and its descendants. It starts a thread, so it must come after any fork. */
void code_copies_watch(pid_t root);

/* Ends the watch, and moves the frames that lie in a copy to the binary's own code. It may
 * be called again, for another profile of the same run. */
void code_copies_resolve(struct symbolizer *symbolizer);

#endif
