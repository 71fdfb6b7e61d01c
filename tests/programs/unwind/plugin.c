/* Builds that differ in FRAME_SIZE have the same addresses, and different rules for them. */
#ifndef FRAME_SIZE
#define FRAME_SIZE 256
#endif

/* Builds that differ in DATA_SIZE end at different addresses. */
#ifdef DATA_SIZE
char data[DATA_SIZE];
#endif

void call_back(void (*function)(void))
{
    char frame[FRAME_SIZE];
    function();
    __asm__ volatile("" : : "r"(frame) : "memory");
}
