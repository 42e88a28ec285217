/* The sum of an array of ints that stays in the first-level cache. */
#include <stdio.h>

#define COUNT 1500

static int values[COUNT];

__attribute__((noinline)) int sum(int count, const int *values) {
    int total = 0;
    for (int i = 0; i < count; i++) total += values[i];
    return total;
}

int main(void) {
    int total = 0;
    for (int i = 0; i < COUNT; i++) values[i] = i & 63;
    for (int round = 0; round < 200; round++) {
        values[round]++;
        total += sum(COUNT, values);
    }
    printf("%d\n", total);
    return 0;
}
