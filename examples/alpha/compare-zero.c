/* A test of a double against zero: by a comparison and a branch, or by one floating branch.

       cyclade compare --cpu 21164 -ffinite-math-only -O1 'compare-zero.c -fno-branch-on-zero' compare-zero.c */
#include "../study.h"

#define COUNT 500

/* The length of the run of positive numbers. */
STUDIED long positives(const double *numbers) {
    const double *at = numbers;
    while (*at > 0) at++;
    return at - numbers;
}

int main(void) {
    static double numbers[COUNT + 1];
    long total = 0;
    for (int i = 0; i < COUNT; i++) numbers[i] = i + 1;
    MEASURE(100, total += positives(numbers));
    printf("%ld\n", total);
}
