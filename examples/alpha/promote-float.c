/* Every float compiled as a double. The sum becomes right, and the array no longer fits the first-level cache.

       cyclade compare --cpu 21164 -ffinite-math-only -O1 --check status promote-float.c 'promote-float.c -fpromote-float' */
#include "../study.h"

#define COUNT 2000

STUDIED float sum(const float *numbers, long count) {
    float total = 0;
    for (long i = 0; i < count; i++) total += numbers[i];
    return total;
}

/* Exits with 0 if the sum is as near to 200 as the size of a float would suggest. */
int main(void) {
    static float numbers[COUNT];
    float total;
    for (int i = 0; i < COUNT; i++) numbers[i] = 0.1;
    MEASURE(20, total = sum(numbers, UNKNOWN(COUNT)));
    printf("%.9f\n", total);
    return (total > 199.999999 && total < 200.000001) != (sizeof(float) == 8);
}
