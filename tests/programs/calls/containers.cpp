/* The standard library's templates on two threads: at -O0, hundreds of functions and many calls. */
#include <algorithm>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

static void rank_words(unsigned seed, std::string *commonest)
{
    std::map<std::string, int> counts;
    for (int i = 0; i < 5000; i++) {
        seed = seed * 1103515245 + 12345;
        counts[std::to_string(seed >> 22)]++;
    }
    std::vector<std::pair<std::string, int>> ranking(counts.begin(), counts.end());
    std::stable_sort(ranking.begin(), ranking.end(),
                     [](const auto &a, const auto &b) { return a.second > b.second; });
    *commonest = ranking.front().first;
}

int main()
{
    std::string first, second;
    std::thread one(rank_words, 1, &first), other(rank_words, 2, &second);
    one.join();
    other.join();
    std::printf("%s %s\n", first.c_str(), second.c_str());
}
