/* C += A B as a plain triple loop, on matrices that stay in the first-level cache. */
#include <stdio.h>

#define SIZE 16

static struct {
    double a[SIZE * SIZE], b[SIZE * SIZE], c[SIZE * SIZE];
} data;

__attribute__((noinline)) void dgemm(int size, const double *restrict a, const double *restrict b, double *restrict c) {
    for (int i = 0; i < size; i++)
        for (int j = 0; j < size; j++) {
            double sum = c[i * size + j];
            for (int k = 0; k < size; k++) sum += a[i * size + k] * b[k * size + j];
            c[i * size + j] = sum;
        }
}

int main(void) {
    for (int i = 0; i < SIZE * SIZE; i++) data.a[i] = i % 7, data.b[i] = i % 5;
    for (int round = 0; round < 40; round++) dgemm(SIZE, data.a, data.b, data.c);
    printf("%g %g\n", data.c[1], data.c[SIZE * SIZE - 1]);
    return 0;
}
