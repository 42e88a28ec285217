/* A copy of 100 elements, as f2c would write it for each of Fortran's storage classes. The last two versions are the
   static one and the one with arguments again, compiled as Fortran allows.

       cyclade compare --cpu 21164 -O1 \
           'loop-counter.c -DVERSION=automatic' \
           'loop-counter.c -DVERSION=saved -fno-keep-stored -fno-localise -fno-reuse' \
           'loop-counter.c -DVERSION=in_common -fno-keep-stored -fno-reuse' \
           'loop-counter.c -DVERSION=arguments' \
           'loop-counter.c -DVERSION=saved' \
           'loop-counter.c -DVERSION=arguments -fargument-noalias' */
#include "../study.h"

#define COUNT 100

struct { int from[COUNT], to[COUNT], i; } common;

STUDIED void automatic(int *to, int *from, int *unused) {
    for (int i = 1; i <= COUNT; ++i) to[i - 1] = from[i - 1];
}

STUDIED void saved(int *to, int *from, int *unused) {
    static int i;
    for (i = 1; i <= COUNT; ++i) to[i - 1] = from[i - 1];
}

STUDIED void in_common(int *to, int *from, int *unused) {
    for (common.i = 1; common.i <= COUNT; ++common.i) common.to[common.i - 1] = common.from[common.i - 1];
}

STUDIED void arguments(int *to, int *from, int *i) {
    for (*i = 1; *i <= COUNT; ++*i) to[*i - 1] = from[*i - 1];
}

int main(void) {
    for (int i = 0; i < COUNT; i++) common.from[i] = i * i;
    MEASURE(100, VERSION(UNKNOWN(&common.to[0]), UNKNOWN(&common.from[0]), UNKNOWN(&common.i)));
    printf("%d\n", common.to[COUNT - 1]);
}
