#ifndef SUPPORT_HEAP_H
#define SUPPORT_HEAP_H

/* Asks for huge pages under the start of the heap. Page faults are otherwise a quarter of a
 * report's time. */
void heap_prepare(void);

#endif
