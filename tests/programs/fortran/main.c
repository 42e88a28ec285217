/* Checks f2c's translation of kernels.f. Every number is whole, so every result is exact. */
#include "../c/check.h"
#include "f2c.h"

enum { M = 11, N = 5, K = 9, LEADING = 13 };
int daxpy_(), dgemm_();

static double a[LEADING][LEADING], b[N][LEADING], c[N][LEADING];

int main(void) {
    integer m = M, n = N, k = K, leading = LEADING, one = 1, two = 2;
    double alpha = 3, beta = -2, x[] = {1, 2, 3, 4, 5}, y[10] = {10, 10, 10};
    daxpy_(&n, &alpha, x, &one, y, &two);
    CHECK(y[0] == 13 && y[1] == 10 && y[2] == 16 && y[8] == 15 && y[9] == 0);

    for (char *how = "NT"; *how; how++) {
        for (int i = 0; i < LEADING; i++) {
            for (int j = 0; j < LEADING; j++) a[j][i] = 2 * i - j;
            for (int j = 0; j < N; j++) b[j][i] = i * j - 4, c[j][i] = i + j;
        }
        dgemm_(how, &m, &n, &k, &alpha, a, &leading, b, &leading, &beta, c, &leading, (ftnlen)1);
        for (int i = 0; i < LEADING; i++)
            for (int j = 0; j < N; j++) {
                int sum = 0;
                for (int l = 0; l < K; l++) sum += (*how == 'T' ? 2 * l - i : 2 * i - l) * (l * j - 4);
                CHECK(c[j][i] == (i < M ? 3 * sum - 2 * (i + j) : i + j));
            }
    }
    return failures;
}
