#include "load.h"

void library_entry(void (*callback)(void));

EMPTY_FUNCTION(callback)

int main(void)
{
    library_entry(callback);
    return 0;
}
