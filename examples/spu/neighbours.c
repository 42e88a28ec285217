/* Stores to neighbouring bytes can share one load and one store of their quadword.

       cyclade compare --cpu spu --function set 'neighbours.c -fno-merge-stores' neighbours.c */
#include "../study.h"

struct {
    char first, second, rest[14];
} bytes __attribute__((aligned(16)));

STUDIED void set(char first, char second) { bytes.first = first, bytes.second = second; }

int main(void) {
    int total = 0;
    for (int i = 0; i < 1000; i++) {
        set(i, total);
        total += bytes.first ^ bytes.second;
    }
    printf("%d\n", total);
}
