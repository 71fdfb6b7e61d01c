/* Multiplies, divides and prints large numbers with libgmp for argv[1] seconds of CPU time. */
#include <gmp.h>
#include <stdlib.h>
#include <time.h>

int main(int count, char **words)
{
    double seconds = count > 1 ? strtod(words[1], NULL) : 1;
    mpz_t base, power, result;
    mpz_inits(base, power, result, NULL);
    for (unsigned long size = 0; (double)clock() / CLOCKS_PER_SEC < seconds; size++) {
        mpz_fac_ui(base, 200 << size % 8);
        mpz_ui_pow_ui(power, 3, 1000 << size % 3);
        mpz_powm(result, base, power, power);
        mpz_sqrt(result, base);
        mpz_gcd(result, result, power);
        free(mpz_get_str(NULL, 10, base));
    }
    mpz_clears(base, power, result, NULL);
}
