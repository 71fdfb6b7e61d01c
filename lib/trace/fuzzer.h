/* The target's side of AFL++: its map of edges, and its fork server. */
#ifndef GMON2_FUZZER_H
#define GMON2_FUZZER_H

#include <stdbool.h>
#include <stdint.h>

/* NULL unless AFL++ runs the program. */
extern uint8_t *fuzzer_map;

/* Returns whether it does. */
bool fuzzer_attach(void);

/* Returns in a new process for each input, or at once if AFL++ has not asked for a server. */
void fuzzer_serve_forks(void);

/* From the thread's last block to this one. */
void fuzzer_count_edge(uintptr_t block);

#endif
