/* Which binary lies where in a watched process, through its execs and dlopens. */
#ifndef WATCH_ADDRESS_SPACE_H
#define WATCH_ADDRESS_SPACE_H

#include "watch/code_file.h"

struct address_space {
    /* The caller keeps these up to date: a thread that lives, and the time of this look. */
    struct task_id reader;
    int64_t now;

    GArray *areas;
    int64_t listed_at, next_listing;
    unsigned listings; /* so far */
};

/* What an address in the process stands for. */
struct code_place {
    struct code_file *file; /* NULL outside any binary */
    uintptr_t address;      /* link-time, if there is a file */
};

void address_space_clear(struct address_space *space);

/* It reads the process's maps again if they may be out of date. */
struct code_place address_space_find(struct address_space *space, uintptr_t address);

/* For a value that is probably no address of code. */
struct code_place address_space_guess(struct address_space *space, uintptr_t address);

/* Reads the maps again, unless they are recent. */
void address_space_doubt(struct address_space *space);

/* The run-time addresses of the struct outside_view of each copy of libgmon2. */
GArray *address_space_runtimes(struct address_space *space);

#endif
