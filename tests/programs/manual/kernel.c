/* What the manual calls kernel.c, and a.out once it is built. */
#include <stdio.h>

#ifndef N
#define N 64
#endif

int values[N];

__attribute__((noinline)) int kernel(int count) {
    int total = 0;
    for (int i = 0; i < count; i++) total += values[i] += i;
    return total;
}

int main(void) {
    return puts(kernel(N) + kernel(N) > 0 ? "positive" : "negative") < 0;
}
