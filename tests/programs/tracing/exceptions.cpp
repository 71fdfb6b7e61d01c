#include "load.h"

extern "C" {

EMPTY_FUNCTION(recover)

DISTINCT void fail()
{
    throw 1;
}

inline __attribute__((always_inline)) void on_the_way()
{
    fail();
}

DISTINCT void attempt()
{
    on_the_way();
}

inline __attribute__((always_inline)) void carry_on()
{
    recover();
}

DISTINCT void survive()
{
    for (int i = 0; i < 100; i++) {
        try {
            attempt();
        } catch (int) {
            recover();
            carry_on();
        }
    }
}
}

int main()
{
    survive();
}
