/* Finds the last moment of exit. gcrt1.o has exit call _mcleanup, but that comes before, among or
 * after the destructors, by the kind of link. The program's own call must still write at once. */
#ifndef GMON2_EXIT_ORDER_H
#define GMON2_EXIT_ORDER_H

#include <stdbool.h>
#include <stdint.h>

/* From the library's constructor. */
void exit_order_prepare(void);

/* gcrt1.o is about to call atexit(_mcleanup). */
void exit_order_note_gcrt1(void);

/* Around the destructors that __cxa_finalize runs. */
void exit_order_note_finalizing(bool begins);

void exit_order_take_mcleanup(uintptr_t caller);

#endif
