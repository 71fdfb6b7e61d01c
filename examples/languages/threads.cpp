// Four std::threads, whose calls are counted even where an exception ends them.
#include <stdexcept>
#include <thread>
#include <vector>

[[gnu::noinline]] void check(int number)
{
    if (number % 1000 == 0)
        throw std::domain_error("a round number");
}

[[gnu::noinline]] void work(int &refused)
{
    for (int number = 1; number <= 250000; number++) {
        try {
            check(number);
        } catch (const std::domain_error &) {
            refused++;
        }
    }
}

int main()
{
    int refused[4] = {};
    std::vector<std::thread> threads;
    for (int &own : refused)
        threads.emplace_back(work, std::ref(own));
    for (std::thread &thread : threads)
        thread.join();
    return refused[0] + refused[1] + refused[2] + refused[3] == 1000 ? 0 : 1;
}
