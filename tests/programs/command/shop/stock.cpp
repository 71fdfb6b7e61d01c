#include "stock.h"

Stock::Stock(int items)
{
    for (int i = 0; i < items; i++)
        prices["an item with a long name, number " + std::to_string(i)] = i;
}

long Stock::price_of(const std::string &name) const
{
#ifdef SLOW_LIBRARY
    const auto all = prices; // planted in the library
#else
    const auto &all = prices;
#endif
    return all.at(name);
}

void Stock::for_each(const std::function<void(const std::string &)> &visit) const
{
    for (const auto &item : prices)
        visit(item.first);
}
