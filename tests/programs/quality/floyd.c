/* Shortest paths between all pairs, and a transitive closure in bits. */
#include "common.h"

#define NODES 36

static int distances[NODES][NODES];
static uint32_t reaches[128][4];

void shorten(int count) {
    for (int k = 0; k < count; k++)
        for (int i = 0; i < count; i++)
            for (int j = 0; j < count; j++) {
                int through = distances[i][k] + distances[k][j];
                distances[i][j] = through < distances[i][j] ? through : distances[i][j];
            }
}

void close_over(void) {
    for (int k = 0; k < 128; k++)
        for (int i = 0; i < 128; i++)
            if (reaches[i][k >> 5] >> (k & 31) & 1)
                for (int word = 0; word < 4; word++) reaches[i][word] |= reaches[k][word];
}

int main(void) {
    uint32_t sum = 0;
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < NODES; i++)
            for (int j = 0; j < NODES; j++) distances[i][j] = 1 + (next_random() >> 14);
        shorten(NODES - round);
        for (int i = 0; i < NODES; i++) sum = fold(sum, distances[i][5]);
    }
    for (int i = 0; i < 256; i++) {
        uint32_t to = next_random() >> 17;
        reaches[i / 2][to >> 5] |= 1u << (to & 31);
    }
    close_over();
    return report(sum + reaches[9][2]);
}
