/* As good as nothing between start-up and exit. */
#include <stdio.h>

int main(void)
{
    puts("hello");
}
