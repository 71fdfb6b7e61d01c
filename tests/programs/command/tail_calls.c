/* Every kind of tail call. With -fno-optimize-sibling-calls, a profile shows the truth. */
#define KEEP __attribute__((noinline, used))

enum { ROUNDS = 100 };

static volatile long sink;
static long spins = 1;
static volatile long many = 4;

KEEP static void leaf(long n)
{
    for (long i = 0; i < spins; i++)
        sink += n;
}

#define JUMPS(name, target)                                                                        \
    KEEP static void name(long n)                                                                  \
    {                                                                                              \
        sink += __LINE__;                                                                          \
        target(n);                                                                                 \
    }

#define ENDS(name)                                                                                 \
    KEEP static void name(long n)                                                                  \
    {                                                                                              \
        sink += n + __LINE__;                                                                      \
    }

JUMPS(middle, leaf)
JUMPS(top, middle)

ENDS(joint)
JUMPS(left, joint)
JUMPS(right, joint)

KEEP static void fork_in_the_road(long n)
{
    if (n % 10 == 0)
        left(n);
    else if (n % 10 < 4)
        right(n);
}

ENDS(after_uncounted)
__attribute__((no_instrument_function)) JUMPS(uncounted, after_uncounted)

    ENDS(pointed_at) static void (*volatile pointer)(long) = pointed_at;
JUMPS(through_pointer, pointer)

/* From one call through a pointer: `shared` is both called and jumped to. */
KEEP static void shared(long n)
{
    for (long i = 0; i < spins; i++)
        sink ^= n;
}

ENDS(helper)
JUMPS(always_jumps, shared)

KEEP static void sometimes_jumps(long n)
{
    if (n > ROUNDS / 2)
        helper(n);
}

KEEP static void never_jumps(long n)
{
    if (n < 0)
        shared(n);
}

static void (*volatile table[])(long) = {shared, always_jumps, sometimes_jumps, never_jumps};

/* One function has two ways to the same callee, and one of them never runs. */
ENDS(common_end)
JUMPS(never_runs, common_end)

KEEP static void has_two_ways(long n)
{
    if (n < 0)
        never_runs(n);
    else
        common_end(n);
}

/* From one call through a pointer: only the counts tell which function jumped. */
KEEP static void far_leaf(long n)
{
    for (long i = 0; i < spins; i++)
        sink -= n;
}

JUMPS(relay, far_leaf)
JUMPS(handler, relay)
JUMPS(elsewhere, far_leaf)
ENDS(idle_handler)
JUMPS(rare_handler, far_leaf)
static void (*volatile handlers[])(long) = {handler, idle_handler, rare_handler};

// NOLINTBEGIN(misc-no-recursion)
KEEP static void ping(long n);
JUMPS(pong, ping)

KEEP static void ping(long n)
{
    if (n)
        pong(n - 1);
}

KEEP static void serve(long n);
KEEP static void volley(long n)
{
    sink += 2;
    if (n)
        serve(n - 1);
}

KEEP static void serve(long n)
{
    sink += 3;
    if (n)
        volley(n - 1);
}
// NOLINTEND(misc-no-recursion)

KEEP static void play(long n)
{
    serve(n);
    sink++;
}

void library_top(long n);

int main(int argc, char **argv)
{
    (void)argv;
    spins = argc > 1 ? 1000000 : 1;
    for (long i = 0; i < ROUNDS; i++) {
        top(i);
        fork_in_the_road(i);
        uncounted(i);
        through_pointer(i);
        table[i % 4](i);
        has_two_ways(i);
        for (long j = 0; j < many; j++)
            handlers[i + j ? j % 2 : 2](i);
        elsewhere(i);
        ping(i);
        play(i);
#ifdef WITH_LIBRARY
        library_top(spins);
#endif
    }
    return 0;
}
