/* Three ways to count down, and one to count up. Each can end in dbra.

       cyclade compare --cpu 68020 -O1 'count-down.c -DFORM=1 -fno-dbra' \
           'count-down.c -DFORM=1' 'count-down.c -DFORM=2' 'count-down.c -DFORM=3' 'count-down.c -DFORM=4' */
#include "../study.h"

#define COUNT 1000

STUDIED int sum(const int *array, short i) {
    int total = 0;
#if FORM == 1
    while (--i != -1)
#elif FORM == 2
    while (i--)
#elif FORM == 3
    while (--i >= 0)
#else
    for (short up = 0; up < i; up++)
#endif
        total += *array++;
    return total;
}

int main(void) {
    static int numbers[COUNT];
    int total = 0;
    for (int i = 0; i < COUNT; i++) numbers[i] = i;
    MEASURE(10, total += sum(numbers, UNKNOWN(COUNT)));
    printf("%d\n", total);
}
