/* A leaf function need not save the link register.

       cyclade compare --cpu spu --function difference 'leaf.c -fno-leaf-link' leaf.c */
#include "../study.h"

STUDIED int difference(int a, int b) { return a - b; }

int main(void) {
    int total = 0;
    for (int i = 0; i < 1000; i++) total = difference(i, total);
    printf("%d\n", total);
}
