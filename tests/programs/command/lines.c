/* A function with two hot lines far apart, and a recursive one. */
static volatile long sink;

__attribute__((noinline)) static void leaf(void)
{
    sink++;
}

__attribute__((noinline)) static void spin(long rounds)
{
    for (long i = 0; i < rounds; i++)
        sink += i;
}

__attribute__((noinline)) static void descend(int depth, long rounds) // NOLINT(misc-no-recursion)
{
    if (depth)
        descend(depth - 1, rounds); /* recurs */
    else
        spin(rounds);
    sink++;
}

int main(int argc, __attribute__((unused)) char **argv)
{
    long rounds = argc > 1 ? 50 : 40000000;
    spin(rounds); /* first */
    sink += 1;
    sink += 2;
    sink += 3;
    for (int i = 0; i < 7; i++)
        leaf(); /* cold */
    sink += 4;
    sink += 5;
    sink += 6;
    descend(5, rounds); /* second */
    return 0;
}
