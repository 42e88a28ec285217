/* c = a + b on floats, as a plain loop and as a scheduled one, in main memory and in the first-level cache.

       cyclade compare --cpu 21164 -ffinite-math-only --check status \
           'vector-add.c -O1' 'vector-add.c -O3' 'vector-add.c -O1 -DCOUNT=500' 'vector-add.c -O3 -DCOUNT=500' */
#include "../study.h"

#define ELEMENTS 500000
#ifndef COUNT
#define COUNT ELEMENTS
#endif

STUDIED void add(long count, const float *restrict a, const float *restrict b, float *restrict c) {
    for (long i = 0; i < count; i++) c[i] = a[i] + b[i];
}

int main(void) {
    static struct { float a[COUNT], b[COUNT], c[COUNT]; } data;
    for (int i = 0; i < COUNT; i++) data.a[i] = i, data.b[i] = 2 * i;
    MEASURE(ELEMENTS / COUNT, add(UNKNOWN(COUNT), data.a, data.b, data.c));
    return data.c[COUNT - 1] != 3 * (COUNT - 1);
}
