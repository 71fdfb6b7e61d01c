/* A shared library that calls back into its program. */
#pragma once

#include <functional>
#include <map>
#include <string>

class Stock
{
  public:
    explicit Stock(int items);
    long price_of(const std::string &name) const;
    void for_each(const std::function<void(const std::string &)> &visit) const;

  private:
    std::map<std::string, long> prices;
};
