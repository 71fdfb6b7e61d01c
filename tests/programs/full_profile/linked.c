/* Linked with a build of endings/plugin.c. */
#include "load.h"

void plugin_call(long times);
void plugin_spin(long milliseconds);

EMPTY_FUNCTION(leaf)

int main(void)
{
    call_times(leaf, 300);
    plugin_call(1000);
    plugin_spin(100);
    return 0;
}
