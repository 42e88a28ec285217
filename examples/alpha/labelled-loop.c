/* A loop made of a label and a goto, as Fortran's often are, is unrolled like any other.

       cyclade compare --cpu 21164 -O3 -fno-pipeline \
           'labelled-loop.c -DVERSION=labelled -fno-unroll' \
           'labelled-loop.c -DVERSION=labelled' 'labelled-loop.c -DVERSION=structured' */
#include "../study.h"

#define COUNT 500

STUDIED long labelled(const long *numbers, long count) {
    long sum = 0, i = 0;
again:
    sum += numbers[i];
    if (++i < count) goto again;
    return sum;
}

STUDIED long structured(const long *numbers, long count) {
    long sum = 0;
    for (long i = 0; i < count; i++) sum += numbers[i];
    return sum;
}

int main(void) {
    static long numbers[COUNT];
    long total = 0;
    for (int i = 0; i < COUNT; i++) numbers[i] = i;
    MEASURE(100, total += VERSION(numbers, UNKNOWN(COUNT)));
    printf("%ld\n", total);
}
