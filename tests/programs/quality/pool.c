/* A first-fit allocator that merges free neighbours. */
#include "common.h"

struct chunk {
    struct chunk *next;
    unsigned units;
};

static struct chunk arena[1024], *free_list;

struct chunk *take(unsigned units) {
    for (struct chunk **link = &free_list, *chunk; (chunk = *link); link = &chunk->next) {
        if (chunk->units < units) continue;
        if (chunk->units == units) *link = chunk->next;
        else chunk += chunk->units -= units, chunk->units = units;
        return chunk;
    }
    return NULL;
}

void give(struct chunk *chunk) {
    struct chunk *before = NULL, *after = free_list;
    while (after && after < chunk) before = after, after = after->next;
    if (chunk + chunk->units == after) chunk->units += after->units, after = after->next;
    chunk->next = after;
    if (!before) free_list = chunk;
    else if (before + before->units == chunk) before->units += chunk->units, before->next = after;
    else before->next = chunk;
}

int main(void) {
    static struct chunk *held[128];
    uint32_t sum = 0;
    free_list = arena, arena->units = 1024;
    for (int i = 0; i < 10000; i++) {
        uint32_t bits = next_random();
        struct chunk **slot = &held[bits >> 17];
        if (*slot) give(*slot), *slot = NULL;
        else if ((*slot = take(1 + (bits >> 8 & 15)))) sum = fold(sum, *slot - arena);
    }
    return report(sum);
}
