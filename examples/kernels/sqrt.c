/* Square roots of an array of numbers from 1 to 4, with no division: a quadratic guesses the reciprocal of the root,
   and each of Newton's steps doubles its digits. */
#include <stdio.h>

#define COUNT 400

static struct {
    double x[COUNT], roots[COUNT];
} data;

__attribute__((noinline)) void vector_sqrt(int count, const double *restrict x, double *restrict roots) {
    for (int i = 0; i < count; i++) {
        double half = 0.5 * x[i];
        double guess = 1.3143 + x[i] * (-0.3917 + x[i] * 0.0476);
        guess *= 1.5 - half * guess * guess;
        guess *= 1.5 - half * guess * guess;
        guess *= 1.5 - half * guess * guess;
        guess *= 1.5 - half * guess * guess;
        roots[i] = x[i] * guess;
    }
}

int main(void) {
    for (int i = 0; i < COUNT; i++) data.x[i] = 1 + i * (3.0 / COUNT);
    for (int round = 0; round < 50; round++) vector_sqrt(COUNT, data.x, data.roots);
    printf("%.12f %.12f\n", data.roots[1], data.roots[COUNT - 1]);
    return 0;
}
