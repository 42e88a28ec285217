/* regVar never changes what a program does, however control passes it. */
#include "check.h"
#include <cyclade.h>

__attribute__((noinline)) static int twice(int x) { return 2 * x; }

static long jumps(int limit) {
    int count = 0, odd = 0;
    long total = 0;
    if (limit & 1) goto inside;
    regVar(0, count, total);
    while (count < limit) {
        total += twice(count);
        regVar(0, odd, 0, count);
    inside:
        odd += count++ & 1;
        if (odd > 100) break;
        regVar(1, total);
    }
    regVar(0, 0, 0, 0);
    return total + odd;
}

static double kinds(char small, short half, long long wide, float single, double *sum) {
    int taken = 1, *alias = &taken;
    volatile int seen = 2;
    regVar(0, small, half, wide, single, sum, taken, seen, alias);
    for (int i = 0; i < 3; i++) {
        regVar(9, i);
        switch (i) {
        case 0: small += 100; regVar(0, 0); break;
        default: wide <<= 16, single /= 2, half -= 1, ++*alias;
        }
    }
    *sum = (unsigned char)small + half + single + taken + seen;
    return wide;
}

int main(void) {
    double sum;
    CHECK(jumps(10) == 95);
    CHECK(jumps(11) == 115);
    CHECK(kinds(100, 7, 3, 10, &sum) == 3 * 4294967296.0);
    CHECK(sum == 200 + 5 + 2.5 + 3 + 2);
    return failures;
}
