/* The SPU stores only quadwords, so a char is loaded with its neighbours, shuffled in and stored. One that has its
   quadword to itself needs only the store.

       cyclade compare --cpu spu --function set_flag 'static-char.c -fno-whole-stores' static-char.c */
#include "../study.h"

static char flag;

STUDIED void set_flag(void) { flag = 1; }

int main(void) {
    int total = 0;
    for (int i = 0; i < 1000; i++) {
        flag = UNKNOWN(0);
        set_flag();
        total += flag;
    }
    printf("%d\n", total);
}
