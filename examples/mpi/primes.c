/* Counts the primes below a million. Each rank takes an equal share of the numbers. */
#include <mpi.h>
#include <stdio.h>

enum { LIMIT = 1000000 };

__attribute__((noinline)) int is_prime(long number)
{
    for (long divisor = 2; divisor * divisor <= number; divisor++)
        if (number % divisor == 0)
            return 0;
    return number > 1;
}

int main(int argc, char **argv)
{
    int rank;
    int ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    long found = 0;
    for (long number = (long)LIMIT * rank / ranks; number < (long)LIMIT * (rank + 1) / ranks;
         number++)
        found += is_prime(number);

    long total;
    MPI_Reduce(&found, &total, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%ld primes below %d\n", total, LIMIT);
    MPI_Finalize();
    return 0;
}
