/* Breadth-first search of a grid, and union-find over its cells. */
#include "common.h"

#define SIDE 40

static char walls[SIDE * SIDE];
static short steps[SIDE * SIDE], queue[SIDE * SIDE], parents[SIDE * SIDE];

int flood(int start) {
    static const int moves[4] = {-SIDE, -1, 1, SIDE};
    int head = 0, tail = 0;
    for (int i = 0; i < SIDE * SIDE; i++) steps[i] = -1;
    steps[queue[tail++] = start] = 0;
    while (head < tail) {
        int cell = queue[head++];
        for (int way = 0; way < 4; way++) {
            int next = cell + moves[way];
            if (!walls[next] && steps[next] < 0) steps[queue[tail++] = next] = steps[cell] + 1;
        }
    }
    return steps[queue[tail - 1]];
}

static int root(int cell) { return parents[cell] == cell ? cell : (parents[cell] = root(parents[cell])); }

static int join(int a, int b) {
    a = root(a), b = root(b);
    parents[a] = b;
    return a != b;
}

int regions(void) {
    int count = 0;
    for (int cell = 0; cell < SIDE * SIDE; cell++) {
        parents[cell] = cell;
        if (walls[cell]) continue;
        count++;
        if (!walls[cell - 1]) count -= join(cell, cell - 1);
        if (!walls[cell - SIDE]) count -= join(cell, cell - SIDE);
    }
    return count;
}

int main(void) {
    uint32_t sum = 0;
    for (int round = 0; round < 6; round++) {
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                walls[y * SIDE + x] = !x || !y || x == SIDE - 1 || y == SIDE - 1 || next_random() >> 22 == 0;
        sum = fold(sum, flood(SIDE * 20 + 20) + 256 * regions());
    }
    return report(sum);
}
