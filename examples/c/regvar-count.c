/* Counts to a million, with the counter in memory, in a register by request, and optimised.

       cyclade compare --cpu x60 'regvar-count.c -O3 -fno-delete-loops -fno-final-values -fno-unroll' \
           'regvar-count.c -O0' 'regvar-count.c -O0 -DREGISTERS' */
#include "../study.h"

int main(void) {
    int count = 0, limit = UNKNOWN(1000000);
#ifdef REGISTERS
    regVar(0, count, limit);
#endif
    CYCLADE_BEGIN();
    while (count < limit) count++;
    CYCLADE_END();
    printf("%d\n", count);
}
