/* Prints the table of settings, a row to a line. */
#include <stdio.h>

int main(void)
{
#define SETTING(variable, member, parse, standard, accepted, meaning)                              \
    puts(variable "\t" standard "\t" accepted "\t" meaning);
#include "../../../lib/settings/settings.def"
    return 0;
}
