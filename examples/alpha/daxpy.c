/* y += a * x, unrolled by four in three ways, and left to the compiler.

       cyclade compare --cpu 21164 -ffinite-math-only \
           'daxpy.c -DVERSION=strided -fno-unroll -fno-pipeline' \
           'daxpy.c -DVERSION=unrolled -fno-unroll -fno-pipeline' \
           'daxpy.c -DVERSION=advanced -fno-unroll -fno-pipeline' \
           'daxpy.c -DVERSION=plain -O3 -fargument-noalias' */
#include "../study.h"

#define COUNT 400

/* Any store may change what the next load reads. */
STUDIED void strided(long count, double a, const double *x, double *y, long stride) {
    for (; count > 0; count -= 4) {
        *y += a * *x, x += stride, y += stride;
        *y += a * *x, x += stride, y += stride;
        *y += a * *x, x += stride, y += stride;
        *y += a * *x, x += stride, y += stride;
    }
}

/* The offsets are constants, and all loads come before the stores. */
STUDIED void unrolled(long count, double a, const double *x, double *y, long stride) {
    for (; count > 0; count -= 4, x += 4, y += 4) {
        double y0 = y[0] + a * x[0], y1 = y[1] + a * x[1], y2 = y[2] + a * x[2], y3 = y[3] + a * x[3];
        y[0] = y0, y[1] = y1, y[2] = y2, y[3] = y3;
    }
}

/* The pointers advance before the stores. */
STUDIED void advanced(long count, double a, const double *x, double *y, long stride) {
    for (; count > 0; count -= 4) {
        double y0 = y[0] + a * x[0], y1 = y[1] + a * x[1], y2 = y[2] + a * x[2], y3 = y[3] + a * x[3];
        x += 4, y += 4;
        y[-4] = y0, y[-3] = y1, y[-2] = y2, y[-1] = y3;
    }
}

STUDIED void plain(long count, double a, const double *x, double *y, long stride) {
    for (long i = 0; i < count; i++) y[i] += a * x[i];
}

int main(void) {
    static struct { double x[COUNT], y[COUNT]; } data;
    for (int i = 0; i < COUNT; i++) data.x[i] = i;
    MEASURE(100, VERSION(UNKNOWN(COUNT), 0.5, data.x, data.y, UNKNOWN(1)));
    printf("%g\n", data.y[COUNT - 1]);
}
