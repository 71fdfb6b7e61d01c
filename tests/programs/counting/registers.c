/* Runs each generated case from several states, and prints the registers that it leaves. */
#include <stdint.h>
#include <stdio.h>

enum { REGISTERS = 15 + 2 * 2, STATES = 6 }; /* all but rsp, and two vectors */

/* The test's assembly. A driver loads the registers, calls its case, and stores them. */
extern void (*const drivers[])(void);
extern const long driver_count;
uint64_t registers[REGISTERS], cells[4];

int main(void)
{
    uint64_t random = 1;
    for (long i = 0; i < driver_count * STATES; i++) {
        for (int j = 0; j < REGISTERS; j++) {
            random = random * 6364136223846793005U + 1442695040888963407U;
            registers[j] = random >> 62 ? random ^ random >> 29 : random >> 61;
        }
        drivers[i / STATES]();
        printf("driver %ld:", i / STATES);
        for (int j = 0; j < REGISTERS; j++)
            printf(" %lx", registers[j]);
        printf(" %lx %lx\n", cells[0], cells[1]);
    }
    return 0;
}
