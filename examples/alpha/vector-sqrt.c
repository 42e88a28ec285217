/* Square roots of an array: a call for each, or a polynomial and Newton's steps on one, two or four at a time.

       cyclade compare --cpu 21164 -ffinite-math-only \
           'vector-sqrt.c -DVERSION=by_calls' \
           'vector-sqrt.c -DVERSION=by_newton -fno-unroll -fno-pipeline' \
           'vector-sqrt.c -DVERSION=by_newton -funroll=2 -fno-pipeline' \
           'vector-sqrt.c -DVERSION=by_newton -funroll=4 -fno-pipeline' \
           'vector-sqrt.c -DVERSION=by_newton -O3' */
#include "../study.h"
#include <math.h>

#define COUNT 400

STUDIED void by_calls(long count, const double *restrict x, double *restrict roots) {
    for (long i = 0; i < count; i++) roots[i] = sqrt(x[i]);
}

/* For numbers from 1 to 4. It refines the reciprocal of the root, which needs no division. */
STUDIED void by_newton(long count, const double *restrict x, double *restrict roots) {
    for (long i = 0; i < count; i++) {
        double half = 0.5 * x[i], guess = 1.3143 + x[i] * (-0.3917 + x[i] * 0.0476);
        guess *= 1.5 - half * guess * guess;
        guess *= 1.5 - half * guess * guess;
        guess *= 1.5 - half * guess * guess;
        guess *= 1.5 - half * guess * guess;
        roots[i] = x[i] * guess;
    }
}

int main(void) {
    static struct { double x[COUNT], roots[COUNT]; } data;
    double sum = 0;
    for (int i = 0; i < COUNT; i++) data.x[i] = 1 + i * (3.0 / COUNT);
    MEASURE(10, VERSION(UNKNOWN(COUNT), data.x, data.roots));
    for (int i = 0; i < COUNT; i++) sum += data.roots[i];
    printf("%.10f\n", sum);
}
