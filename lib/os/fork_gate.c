#include "fork_gate.h"

#include "kernel.h"

#include <stdatomic.h>

enum { PATIENCE_MS = 100 };

static _Atomic int descriptor_users, forks;

void fork_gate_begin_descriptors(void)
{
    atomic_fetch_add(&descriptor_users, 1);
    for (int waited = 0; forks && waited < PATIENCE_MS; waited++) {
        atomic_fetch_sub(&descriptor_users, 1);
        kernel_sleep_ms(1);
        atomic_fetch_add(&descriptor_users, 1);
    }
}

void fork_gate_end_descriptors(void)
{
    atomic_fetch_sub(&descriptor_users, 1);
}

void fork_gate_begin_fork(void)
{
    atomic_fetch_add(&forks, 1);
    for (int waited = 0; descriptor_users && waited < PATIENCE_MS; waited++)
        kernel_sleep_ms(1);
}

void fork_gate_end_fork(void)
{
    atomic_fetch_sub(&forks, 1);
}

void fork_gate_clear(void)
{
    descriptor_users = forks = 0;
}
