/* Sums 10,000 ints 1,002 times, counting up or counting down to -1. Where the function is inlined its unused sums
   vanish, and the options keep the empty loops, as the compilers of 1991 did.

       cyclade compare --cpu 68030 -O1 -fno-delete-loops -fno-callee-facts \
           'array-sum.c -DVERSION=up -fno-inline -fno-count-down' 'array-sum.c -DVERSION=down -fno-inline' \
           'array-sum.c -DVERSION=up -fno-count-down' 'array-sum.c -DVERSION=down' */
#include <stdio.h>

#define COUNT 10000

int numbers[COUNT];

static inline int up(const int *array) {
    int sum = 0;
    for (short i = 0; i < COUNT; i++) sum += array[i];
    return sum;
}

static inline int down(const int *array) {
    int sum = 0;
    for (short i = COUNT; --i != -1;) sum += array[i];
    return sum;
}

int main(void) {
    for (int i = 0; i < COUNT; i++) numbers[i] = i;
    int first = VERSION(numbers);
    for (int call = 0; call < 1000; call++) VERSION(numbers);
    printf("%d %d\n", first, VERSION(numbers));
}
