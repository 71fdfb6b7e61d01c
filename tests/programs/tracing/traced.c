#include "load.h"

EMPTY_FUNCTION(leaf)

DISTINCT void branch(void)
{
    leaf();
    leaf();
}

int main(void)
{
    branch();
}
