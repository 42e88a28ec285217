/* A product of matrices of 48 by 48, improved by hand in three steps, and then by the compiler.

       cyclade compare --cpu 21164 -ffinite-math-only \
           'dgemm.c -DVERSION=plain -fno-unroll -fno-pipeline' \
           'dgemm.c -DVERSION=inner_unrolled -fno-unroll -fno-pipeline' \
           'dgemm.c -DVERSION=all_unrolled -fno-unroll -fno-pipeline' \
           'dgemm.c -DVERSION=blocked -fno-unroll -fno-pipeline' \
           'dgemm.c -DVERSION=plain -O3' */
#include "dgemm.h"

#define SIZE 48

int main(void) {
    static struct { double a[SIZE * SIZE], b[SIZE * SIZE], c[SIZE * SIZE]; } data;
    long size = UNKNOWN(SIZE);
    double sum = 0;
    for (int i = 0; i < SIZE * SIZE; i++) data.a[i] = i % 7, data.b[i] = i % 5;
    MEASURE(1, VERSION(size, size, size, data.a, data.b, data.c, size));
    for (int i = 0; i < SIZE * SIZE; i++) sum += data.c[i] * (i % 3);
    printf("%.0f\n", sum);
}
