/* Radix sort of records, and a running median. */
#include "common.h"

struct record {
    uint32_t key;
    uint16_t payload;
};

static struct record records[2][500];

void sort_by(struct record *to, const struct record *from, int count, int shift) {
    unsigned starts[256];
    for (int i = 0; i < 256; i++) starts[i] = 0;
    for (int i = 0; i < count; i++) starts[from[i].key >> shift & 255]++;
    for (unsigned i = 0, total = 0; i < 256; i++) {
        unsigned own = starts[i];
        starts[i] = total, total += own;
    }
    for (int i = 0; i < count; i++) to[starts[from[i].key >> shift & 255]++] = from[i];
}

static int least(int a, int b) { return a < b ? a : b; }

static int most(int a, int b) { return a > b ? a : b; }

uint32_t medians(const struct record *all, int count) {
    uint32_t sum = 0;
    for (int i = 2; i < count; i++) {
        int a = all[i - 2].payload, b = all[i - 1].payload, c = all[i].payload;
        sum += most(least(a, b), least(most(a, b), c));
    }
    return sum;
}

int main(void) {
    uint32_t sum = 0;
    for (int round = 0; round < 16; round++) {
        for (int i = 0; i < 500; i++) records[0][i] = (struct record){next_random(), i};
        for (int pass = 0; pass < 3; pass++) sort_by(records[~pass & 1], records[pass & 1], 500, 8 * pass);
        sum = fold(sum, medians(records[1], 500));
    }
    return report(sum);
}
