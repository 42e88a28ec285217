/* A call through the global offset table is a load, a jump and a reload of GP. They can be scheduled as one unit, or
   apart.

       cyclade compare --cpu 21164 'split-call.c -fno-split-calls' split-call.c */
#include "../study.h"

/* Another definition could replace a weak one, so each call is made in full. */
__attribute__((weak)) long blend(long a, long b) { return a + b; }

STUDIED long chain(long a, long b) {
    a = blend(a ^ b, a - b);
    b = blend(a + 7 * b, b >> 3);
    a = blend(a ^ b, a << 2);
    return blend(a & b, a | b) + 1;
}

int main(void) {
    long total = 1;
    MEASURE(1000, total = chain(total & 0xffff, turn));
    printf("%ld\n", total);
}
