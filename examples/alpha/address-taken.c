/* A local that is passed by reference after a loop. It lives in memory throughout, unless a copy is passed in its place
   or the compiler sees that nothing can reach it before the call.

       cyclade compare --cpu 21164 -fno-unroll -fno-pipeline -fno-keep-stored \
           'address-taken.c -fno-localise' 'address-taken.c -fno-localise -DCOPIED' address-taken.c */
#include "../study.h"

#define COUNT 500

static long results;

STUDIED void record(long *value) { results += *value; }

STUDIED void add_up(const long *numbers, long count) {
    long sum = 0;
    for (long i = 0; i < count; i++) sum += numbers[i];
#ifdef COPIED
    long copy = sum;
    record(&copy);
#else
    record(&sum);
#endif
}

int main(void) {
    static long numbers[COUNT];
    for (int i = 0; i < COUNT; i++) numbers[i] = i;
    MEASURE(100, add_up(numbers, UNKNOWN(COUNT)));
    printf("%ld\n", results);
}
