/* A variable of 256 bytes as the vector output of inline assembly, on RV32. With 256-bit registers it is a group of
   eight.

       cyclade compare --cpu x60 -march=rv32gcv \
           'vector-operand.c -DVERSION=by_words -fno-vectorise' 'vector-operand.c -DVERSION=by_vector' */
#include "../study.h"

#define LANES 64

typedef int block __attribute__((vector_size(4 * LANES)));

STUDIED void by_words(block *to, const block *from) {
    for (int i = 0; i < LANES; i++) ((int *)to)[i] = ((const int *)from)[i] + 1;
}

STUDIED void by_vector(block *to, const block *from) {
    block value;
    __asm__("vsetvli zero, %2, e32, m8, ta, ma\n"
            "vle32.v %0, %1\n"
            "vadd.vi %0, %0, 1"
            : "=&v"(value)
            : "A"(*from), "r"(LANES));
    __asm__("vs8r.v %1, %0" : "=A"(*to) : "v"(value));
}

int main(void) {
    static block blocks[2];
    for (int i = 0; i < LANES; i++) blocks[0][i] = blocks[1][i] = i;
    MEASURE(100, VERSION(&blocks[turn & 1], &blocks[~turn & 1]));
    printf("%d %d\n", blocks[0][0], blocks[1][LANES - 1]);
}
