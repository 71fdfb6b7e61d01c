/* Usage: threads BATCHES THREADS_IN_A_BATCH MICROSECONDS_EACH
 * The threads of a batch are all alive at once. */
#include "bench.h"

static long batch_size, microseconds;
static pthread_barrier_t all_have_worked;

MEASURED void work(void)
{
    if (microseconds)
        burn_cpu((double)microseconds * 1e-6);
}

MEASURED void *work_and_wait(void *unused)
{
    work();
    if (batch_size > 1)
        pthread_barrier_wait(&all_have_worked);
    return unused;
}

int main(int argc, char **argv)
{
    long batches = number_argument(argc, argv, 1);
    batch_size = number_argument(argc, argv, 2);
    microseconds = number_argument(argc, argv, 3);
    pthread_barrier_init(&all_have_worked, NULL, batch_size);
    double start = process_cpu();
    for (long batch = 0; batch < batches; batch++)
        run_threads(batch_size, work_and_wait);
    print_figure("us per thread", (process_cpu() - start) * 1e6 / (double)(batches * batch_size));
}
