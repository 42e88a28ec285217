/* A loop whose index has 32 bits, on a machine whose addresses have 64. Its addresses can be stepped only if the
   compiler knows that the index does not wrap.

       cyclade compare --cpu 21164 -ffinite-math-only -O1 \
           'int-index.c -fno-widen-indices -fno-strength-reduce' int-index.c */
#include "../study.h"

#define SIZE 24

STUDIED void add_row(int size, int row, const double *matrix, double *sums) {
    for (int i = 0; i < size; i++) sums[i] += matrix[row + i * size];
}

int main(void) {
    static struct { double matrix[SIZE * SIZE], sums[SIZE]; } data;
    for (int i = 0; i < SIZE * SIZE; i++) data.matrix[i] = i;
    MEASURE(500, add_row(UNKNOWN(SIZE), turn + 1 & 15, data.matrix, data.sums));
    printf("%g\n", data.sums[SIZE - 1]);
}
