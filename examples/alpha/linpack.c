/* Solves 128 equations by a blocked LU factorisation with partial pivoting, as the LINPACK benchmark allows. Most of
   the work is in DGEMM.

       cyclade compare --cpu 21164 -ffinite-math-only -fno-unroll -fno-pipeline \
           'linpack.c -DVERSION=plain' 'linpack.c -DVERSION=blocked' */
#include "dgemm.h"
#include <math.h>

#define SIZE 128
#define PANEL 16
/* Columns a power of two apart would fight over the same lines of the cache. */
#define LEAD 132

/* The last column is the right-hand side. */
static double matrix[SIZE + 1][LEAD], negated[PANEL][LEAD];

static void subtract(double *to, const double *from, double factor, long start, long end) {
    for (long i = start; i < end; i++) to[i] -= factor * from[i];
}

static void pivot(long k) {
    long best = k;
    for (long i = k + 1; i < SIZE; i++)
        if (fabs(matrix[k][i]) > fabs(matrix[k][best])) best = i;
    for (long j = 0; j <= SIZE; j++) {
        double held = matrix[j][k];
        matrix[j][k] = matrix[j][best], matrix[j][best] = held;
    }
}

static void solve(void) {
    double *x = matrix[SIZE];
    for (long start = 0, end = PANEL; start < SIZE; start = end, end += PANEL) {
        for (long k = start; k < end; k++) {
            pivot(k);
            double scale = 1 / matrix[k][k];
            for (long i = k + 1; i < SIZE; i++) matrix[k][i] *= scale;
            for (long j = k + 1; j < end; j++) subtract(matrix[j], matrix[k], matrix[j][k], k + 1, SIZE);
            subtract(x, matrix[k], x[k], k + 1, SIZE);
        }
        for (long k = start; k < end; k++) {
            for (long j = end; j < SIZE; j++) subtract(matrix[j], matrix[k], matrix[j][k], k + 1, end);
            for (long i = end; i < SIZE; i++) negated[k - start][i] = -matrix[k][i];
        }
        VERSION(SIZE - end, SIZE - end, PANEL, &negated[0][end], &matrix[end][start], &matrix[end][end], LEAD);
    }
    for (long k = SIZE - 1; k >= 0; k--) subtract(x, matrix[k], x[k] /= matrix[k][k], 0, k);
}

/* Each right-hand side is the sum of its row, so every unknown is 1. */
int main(void) {
    unsigned random = 1;
    for (int j = 0; j < SIZE; j++)
        for (int i = 0; i < SIZE; i++) {
            random = random * 69069 + 1;
            matrix[SIZE][i] += matrix[j][i] = (int)(random >> 16) - 32768;
        }
    CYCLADE_BEGIN();
    solve();
    CYCLADE_END();
    for (int i = 0; i < SIZE; i++)
        if (fabs(matrix[SIZE][i] - 1) > 1e-9) return 1;
    puts("solved");
}
