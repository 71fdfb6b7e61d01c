// Namespaces, templates, a lambda and inlined code, with markup in its source.
#include <ctime>
#include <functional>
#include <vector>

namespace shop::stock
{

static volatile unsigned sink;

[[gnu::always_inline]] inline void weigh(unsigned item)
{
    for (unsigned i = 0; i < 20000; i++)
        sink = sink + item; // </script><img id=made src=x> &amp; <!-- {{profile}}
}

template <typename Item> struct Shelf {
    std::vector<Item> items; // NOLINT(misc-non-private-member-variables-in-classes)

    [[gnu::noinline]] void add(Item item)
    {
        weigh(item);
        items.push_back(item);
    }
};

[[gnu::noinline]] void repeat(const std::function<void(unsigned)> &step)
{
    for (unsigned i = 0; std::clock() < CLOCKS_PER_SEC / 4; i++)
        step(i);
}

} // namespace shop::stock

int main()
{
    shop::stock::Shelf<unsigned> shelf;
    for (unsigned i = 0; i < 100; i++)
        shelf.add(i); // the first hundred
    shop::stock::repeat([&](unsigned item) { shelf.add(item); });
}
