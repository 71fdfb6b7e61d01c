/* The floor for counting basic blocks. */
void __sanitizer_cov_trace_pc(void)
{
}
