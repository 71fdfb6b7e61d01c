#ifndef SUPPORT_HEAP_H
#define SUPPORT_HEAP_H

/* Asks for huge pages under the start of the heap. Page faults are otherwise a quarter of a
 * report's time. Also makes a lack of memory a message, where GLib would abort. */
void heap_prepare(void);

#endif
