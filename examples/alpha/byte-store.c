/* The 21164 has no byte store, so it loads a word, masks it, inserts the byte and stores the word. That is shorter if
   the byte's place in the word is known. The 21164A has an instruction for it.

       cyclade compare --cpu 21164 \
           'byte-store.c -fno-aligned-bytes' byte-store.c 'byte-store.c --cpu 21164a' */
#include "../study.h"

#define COUNT 200

struct entry {
    long key;
    char kind, state;
};

STUDIED void mark(struct entry **entries, long count, char state) {
    for (long i = 0; i < count; i++) entries[i]->state = state;
}

int main(void) {
    static struct { struct entry entries[COUNT], *list[COUNT]; } data;
    for (int i = 0; i < COUNT; i++) data.list[i] = &data.entries[i];
    MEASURE(100, mark(data.list, UNKNOWN(COUNT), turn));
    printf("%d\n", data.entries[COUNT - 1].state);
}
