// Three functions with the same code, of which one is called; and aliases, which are not such.
#define SUM(name)                                                                                  \
    __attribute__((noinline)) void name(long count)                                                \
    {                                                                                              \
        while (count--)                                                                            \
            __asm__ volatile("");                                                                  \
    }

SUM(sum_ages)
SUM(sum_prices)
SUM(sum_weights)

struct Basket {
    __attribute__((noinline)) Basket();
};

Basket::Basket()
{
    sum_prices(100000000);
    __asm__ volatile("");
}

extern "C" __attribute__((noinline)) void shop()
{
    Basket basket;
    __asm__ volatile("");
}

extern "C" void __inner_shop() __attribute__((alias("shop")));
extern "C" void old_shop() __attribute__((weak, alias("shop")));

int main()
{
    shop();
}
