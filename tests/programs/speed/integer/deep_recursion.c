/* Recursion far deeper than any return stack or cache: Ackermann's function, a flood fill and a
   merge sort of a linked list. */
#include "../workload.h"

enum { SIDE = 160, LINKS = 20000 };

static long ackermann(long m, long n, long *calls) {
    ++*calls;
    if (m == 0)
        return n + 1;
    return ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1, calls), calls);
}

static unsigned char walls[SIDE][SIDE];

static int flood(unsigned x, unsigned y) {
    if (x >= SIDE || y >= SIDE || walls[y][x])
        return 0;
    walls[y][x] = 1;
    return 1 + flood(x + 1, y) + flood(x, y + 1) + flood(x - 1, y) + flood(x, y - 1);
}

struct link {
    struct link *next;
    uint32_t key;
};

static struct link *merge(struct link *a, struct link *b) {
    if (!a || !b)
        return a ? a : b;
    struct link *least = a->key <= b->key ? a : b;
    least->next = merge(least->next, least == a ? b : a);
    return least;
}

static struct link *sorted(struct link *links, int count) {
    if (count > 1)
        return merge(sorted(links, count / 2), sorted(links + count / 2, count - count / 2));
    *links = (struct link){NULL, next_random()};
    return links;
}

int main(int argc, char **argv) {
    static struct link links[LINKS];
    long calls = 0, flooded = 0;
    uint32_t checksum = 0;
    for (long round = scaled(argc, argv, 40); round > 0; round--) {
        checksum = mix(checksum, ackermann(3, 7 + round % 2, &calls));
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                walls[y][x] = random_below(5) == 0;
        for (int start = 0; start < SIDE; start++)
            flooded += flood(start, start);
        for (const struct link *link = sorted(links, LINKS); link; link = link->next)
            checksum = mix(checksum, link->key);
    }
    printf("%ld calls, %ld flooded, checksum %08" PRIx32 "\n", calls, flooded, checksum);
    return 0;
}
