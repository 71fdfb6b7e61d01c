/* Its function is the first that the compiler emits, so this is file 1 of the line table. */
static int triple(int value)
{
    return 3 * value;
}
