/* Usage: doubts TIMES. Calls each function of doubts.S that often by name, and as often through a
 * pointer. FUNCTIONS(X) lists them. */
#include <stdio.h>
#include <stdlib.h>

#ifndef FUNCTIONS
#define FUNCTIONS(X) X(helper)
#endif

#define DECLARE(name) long name(long);
FUNCTIONS(DECLARE)

int main(int argc, char **argv)
{
    long times = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
#define TRY(name)                                                                                  \
    {                                                                                              \
        long (*volatile pointer)(long) = name;                                                     \
        unsigned long sum = 0;                                                                     \
        for (long i = 0; i < times; i++)                                                           \
            sum = sum * 31 + name(i) + pointer(i);                                                 \
        printf("%s %lu\n", #name, #name[0] == 'o' ? 0 : sum); /* one byte returns nothing */       \
    }
    FUNCTIONS(TRY)
    return 0;
}
