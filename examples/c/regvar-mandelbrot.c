/* The Mandelbrot set, with its variables in memory, with seven of them in registers by request, and optimised.

       cyclade compare --cpu x60 'regvar-mandelbrot.c -O3' \
           'regvar-mandelbrot.c -O0' 'regvar-mandelbrot.c -O0 -DREGISTERS' */
#include "../study.h"

/* Numbers are integers with this many bits after the point. */
#define POINT 12

int main(void) {
    long x, y, x_squared, y_squared, real, imaginary, steps, total = 0;
#ifdef REGISTERS
    regVar(0, x, y, x_squared, y_squared, steps, real, imaginary);
#endif
    CYCLADE_BEGIN();
    for (imaginary = -(1 << POINT); imaginary < 1 << POINT; imaginary += 256)
        for (real = -(2 << POINT); real < 1 << POINT; real += 256) {
            x = y = x_squared = y_squared = 0;
            for (steps = 0; steps < 64 && x_squared + y_squared <= 4 << POINT; steps++) {
                y = (x * y >> (POINT - 1)) + imaginary;
                x = x_squared - y_squared + real;
                x_squared = x * x >> POINT;
                y_squared = y * y >> POINT;
            }
            total += steps;
        }
    CYCLADE_END();
    printf("%ld\n", total);
}
