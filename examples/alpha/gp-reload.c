/* After a call, GP is loaded again in case the callee changed it. One that leaves it alone needs no reload.

       cyclade compare --cpu 21164 'gp-reload.c -fno-keep-gp' gp-reload.c */
#include "../study.h"

long total;

STUDIED static long next(long value) { return (value ^ 5) + 1; }

STUDIED void advance(void) {
    total = next(total);
    total = next(total);
    total = next(total);
    total = next(total);
}

int main(void) {
    MEASURE(1000, advance());
    printf("%ld\n", total);
}
