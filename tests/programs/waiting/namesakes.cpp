// Two lambdas and two instances of a template, which all wait.
#include <functional>
#include <unistd.h>

template <int Milliseconds> [[gnu::noinline]] int nap()
{
    return usleep(Milliseconds * 1000) + 1;
}

[[gnu::noinline]] int run(const std::function<int()> &step)
{
    return step() + 1;
}

int main()
{
    run([] { return nap<50>() + 1; });
    run([] { return nap<80>() + 1; });
}
