// Two instances of one template that only their lambdas tell apart.
#include <algorithm>
#include <vector>

int main()
{
    std::vector<unsigned> up(300000);
    for (unsigned i = 0; i < up.size(); i++)
        up[i] = i * 2654435761U;
    auto down = up;
    std::sort(up.begin(), up.end(), [](unsigned a, unsigned b) { return a % 9973 < b % 9973; });
    std::sort(down.begin(), down.end(), [](unsigned a, unsigned b) { return a % 9967 > b % 9967; });
    return up[7] == down[7];
}
