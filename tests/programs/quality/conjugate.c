/* Solves a sparse system by conjugate gradients. */
#include "common.h"

#define ORDER 120

static struct {
    int starts[ORDER + 1], columns[5 * ORDER];
    double values[5 * ORDER];
} matrix;
static double x[ORDER], residual[ORDER], direction[ORDER], product[ORDER];

static double dot(const double *a, const double *b, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

static void multiply(double *out, const double *in, int count) {
    for (int row = 0; row < count; row++) {
        double sum = 0;
        for (int k = matrix.starts[row]; k < matrix.starts[row + 1]; k++) sum += matrix.values[k] * in[matrix.columns[k]];
        out[row] = sum;
    }
}

void solve(int count, int steps) {
    double norm = dot(residual, residual, count);
    while (steps--) {
        multiply(product, direction, count);
        double alpha = norm / dot(direction, product, count), before = norm;
        for (int i = 0; i < count; i++) x[i] += alpha * direction[i], residual[i] -= alpha * product[i];
        norm = dot(residual, residual, count);
        double beta = norm / before;
        for (int i = 0; i < count; i++) direction[i] = residual[i] + beta * direction[i];
    }
}

int main(void) {
    static const int offsets[] = {-11, -1, 0, 1, 11};
    int used = 0;
    for (int row = 0; row < ORDER; matrix.starts[++row] = used)
        for (int k = 0; k < 5; k++)
            if (row + offsets[k] >= 0 && row + offsets[k] < ORDER)
                matrix.columns[used] = row + offsets[k], matrix.values[used++] = offsets[k] ? -1 : 4.25;
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < ORDER; i++) direction[i] = residual[i] = next_random() & 255;
        solve(ORDER, 20);
    }
    return report((int)(10 * x[ORDER / 2]));
}
