/* A toy parser of standard input, with a planted crash behind four bytes. */
#include <stdlib.h>
#include <unistd.h>

static int parse(const char *text)
{
    if (text[0] >= '0' && text[0] <= '9')
        return 1;
    if (text[0] != 'G')
        return 2;
    if (text[1] != 'M')
        return 3;
    if (text[2] != 'O')
        return 4;
    if (text[3] != 'N')
        return 5;
    abort();
}

int main(void)
{
    char text[16] = "";
    return read(STDIN_FILENO, text, sizeof text) > 0 && parse(text) == 0;
}
