// Exceptions, destructors and virtual calls, in known numbers.
#include "load.h"

#include <stdexcept>

static volatile long sink;

struct Guard {
    DISTINCT ~Guard()
    {
        sink = sink + 3;
    }
};

struct Shape {
    virtual long area() const = 0;
    virtual ~Shape() = default;
};

struct Square : Shape {
    DISTINCT long area() const override
    {
        return sink * sink;
    }
};

extern "C" DISTINCT void thrower(int number)
{
    if (number % 2)
        throw std::runtime_error("odd");
}

extern "C" DISTINCT void guarded(int number)
{
    Guard guard;
    thrower(number);
}

extern "C" DISTINCT int catcher(int number)
{
    try {
        guarded(number);
    } catch (const std::exception &) {
        return 1;
    }
    return 0;
}

int main()
{
    Square square;
    Shape *volatile shape = &square;
    long sum = 0;
    for (int i = 0; i < 5000; i++) {
        sum += catcher(i);
        sum += shape->area();
    }
    printf("%ld\n", sum);
}
