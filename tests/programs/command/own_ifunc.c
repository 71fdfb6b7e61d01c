/* Calls an IFUNC of its own, through a stub whose relocation has no symbol. */
static int plain_sum(int a, int b)
{
    return a + b;
}

static __attribute__((used)) int (*choose(void))(int, int)
{
    return plain_sum;
}

int vector_sum(int a, int b) __attribute__((ifunc("choose")));

/* As libc has index for strchr. */
__asm__(".weak sum\n.set sum, vector_sum");

int main(int count, char **arguments)
{
    return vector_sum(count, !arguments) != 1;
}
