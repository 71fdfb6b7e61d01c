// Usage: program ISO_3166_2_JSON PASSES
// Two threads each parse the table, group it by country and serialize the groups.
#include <cstdio>
#include <fstream>
#include <future>
#include <iterator>
#include <nlohmann/json.hpp>
#include <string>

static std::string group_by_country(const std::string &document, long passes)
{
    std::string serialized;
    while (passes-- > 0) {
        const auto table = nlohmann::json::parse(document);
        nlohmann::json countries;
        for (const auto &subdivision : table.at("3166-2"))
            countries[subdivision.at("code").get<std::string>().substr(0, 2)] += subdivision;
        serialized = countries.dump();
    }
    return serialized;
}

int main(int argc, char **argv)
try {
    if (argc != 3)
        return 2;
    std::ifstream input(argv[1]);
    const std::string document(std::istreambuf_iterator<char>(input), {});
    const long passes = std::stol(argv[2]);
    auto other = std::async(std::launch::async, group_by_country, document, passes);
    std::puts(group_by_country(document, passes).c_str());
    std::puts(other.get().c_str());
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
