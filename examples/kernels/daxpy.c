/* y += a * x on doubles that stay in the first-level cache. */
#include <stdio.h>

#define COUNT 400

static struct {
    double x[COUNT], y[COUNT];
} data;

/* As in Fortran, the arrays do not overlap. */
__attribute__((noinline)) void daxpy(int count, double a, const double *restrict x, double *restrict y) {
    for (int i = 0; i < count; i++) y[i] += a * x[i];
}

int main(void) {
    for (int i = 0; i < COUNT; i++) data.x[i] = i;
    for (int round = 0; round < 200; round++) daxpy(COUNT, 0.5, data.x, data.y);
    printf("%g %g\n", data.y[1], data.y[COUNT - 1]);
    return 0;
}
