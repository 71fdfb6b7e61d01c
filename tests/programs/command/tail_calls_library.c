static volatile long sink;

__attribute__((noinline)) void library_leaf(long n)
{
    while (n--)
        sink++;
}

void library_top(long n)
{
    sink++;
    library_leaf(n);
}
