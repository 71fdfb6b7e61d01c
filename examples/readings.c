/* Prints the median of the numbers on stdin. It is too slow; docs/tutorial.md finds out why. */
#include <stdio.h>
#include <stdlib.h>

static char text[1 << 24];
static double readings[sizeof text / 2];

int next_reading(char **at, double *reading)
{
    char *start = *at;
    while (*start == '\n' || *start == ',')
        start++;
    int length = 0;
    sscanf(start, "%lf%n", reading, &length);
    *at = start + length;
    return length > 0;
}

size_t load(FILE *file)
{
    size_t size = fread(text, 1, sizeof text - 1, file), count = 0;
    text[size] = '\0';
    for (char *at = text; next_reading(&at, &readings[count]);)
        count++;
    return count;
}

int compare(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

int main(void)
{
    size_t count = load(stdin);
    qsort(readings, count, sizeof *readings, compare);
    printf("%zu readings, median %g\n", count, readings[count / 2]);
    return 0;
}
