/* Counts the steps that a grid of points takes to leave the Mandelbrot set's circle. */
#include <stdio.h>

__attribute__((noinline)) int mandelbrot(int width, int height, int limit) {
    int total = 0;
    for (int row = 0; row < height; row++)
        for (int column = 0; column < width; column++) {
            double real = column * 0.0625 - 2, imaginary = row * 0.0625 - 1, x = 0, y = 0;
            int steps = 0;
            while (steps < limit && x * x + y * y <= 4) {
                double next = x * x - y * y + real;
                y = 2 * x * y + imaginary;
                x = next;
                steps++;
            }
            total += steps;
        }
    return total;
}

int main(void) {
    printf("%d\n", mandelbrot(48, 32, 64));
    return 0;
}
