#include "first.h"

int main(void)
{
    return triple(0);
}
