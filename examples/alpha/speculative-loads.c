/* A load that cannot fault may be made before the branch that guards it, and then the branch can go.

       cyclade compare --cpu 21164 'speculative-loads.c -fno-speculate-loads' speculative-loads.c */
#include "../study.h"

#define COUNT 400

long fallback;

STUDIED long checked(long item) { return item < 0 ? fallback : item; }

int main(void) {
    static int items[COUNT];
    unsigned random = 1;
    long total = 0;
    fallback = UNKNOWN(7);
    for (int i = 0; i < COUNT; i++) items[i] = random = random * 69069 + 1;
    MEASURE(100, for (int i = 0; i < COUNT; i++) total += checked(items[i]));
    printf("%ld\n", total);
}
