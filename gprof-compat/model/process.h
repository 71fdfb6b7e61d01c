/* The processes of a profile, and their ranks in a parallel job. */
#ifndef MODEL_PROCESS_H
#define MODEL_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

#include "support/catalog.h"

enum { NO_RANK = -1 };

/* After an exec, it is another one. */
struct process {
    struct {
        int64_t pid;         /* 0 if it is not known */
        int64_t rank;        /* or NO_RANK */
        const char *command; /* interned; NULL if it is not known */
    } key;
    /* Where stacks are summed over processes: its part of them, which no label gives any more. */
    uint64_t summed_time, summed_calls, summed_waiting;
};

struct process *process_in(struct catalog *processes, int64_t pid, int64_t rank,
                           const char *command);

/* Else it stands only for a rank. */
static inline bool process_is_identified(const struct process *process)
{
    return process && (process->key.pid || process->key.command);
}

static inline int64_t process_rank(const struct process *process)
{
    return process ? process->key.rank : NO_RANK;
}

void process_add_summed(struct process *process, uint64_t time, uint64_t calls);
void process_add_summed_waiting(struct process *process, uint64_t time);

/* Whether some stacks have lost their process. */
bool has_summed_processes(const struct catalog *processes);

/* NO_RANK unless all of the text is a rank. */
int64_t parse_rank(const char *text);

/* The number of different ranks. */
size_t count_ranks(const struct catalog *processes);

/* A full profile holds a process's summed part as a comment. It starts with #, so that pprof leaves
 * it out of its headings. The caller frees it. */
char *process_as_comment(const struct process *process);

/* Returns false for any other comment. */
bool process_from_comment(const char *comment, struct process *process);

#endif
