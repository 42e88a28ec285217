/* A product of two unsigned shorts can be made in the return register, with no copy.

       cyclade compare --cpu spu --function product 'short-product.c -fno-return-register' short-product.c */
#include "../study.h"

STUDIED unsigned product(unsigned short a, unsigned short b) { return (unsigned)a * b; }

int main(void) {
    unsigned total = 1;
    for (int i = 0; i < 1000; i++) total += product(total, i);
    printf("%u\n", total);
}
