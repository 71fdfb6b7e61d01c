/* A function whose lines are in two files. */
#include "load.h"

DISTINCT void in_two_files(void)
{
#include "included_body.h"
    spin_ms(40); // NOLINT(readability-misleading-indentation): the loop is in another file
}

int main(void)
{
    in_two_files();
    return 0;
}
