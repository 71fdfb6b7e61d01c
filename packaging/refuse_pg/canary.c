/* Calls a hook only if the compiler has put one in. */
void canary(void)
{
}
