/* Counts primes. It is C and C++. */
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    enum { LIMIT = 1000000 };
    long *divisor = (long *)calloc(LIMIT, sizeof *divisor), primes = 0;
    if (!divisor)
        return 1;
    for (long i = 2; i < LIMIT; i++) {
        primes += !divisor[i];
        for (long j = i * i; !divisor[i] && j < LIMIT; j += i)
            divisor[j] = i;
    }
    printf("%ld\n", primes);
    free(divisor);
    return 0;
}
