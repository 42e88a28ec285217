/* Conway's game on a board with a dead border. */
#include "common.h"

#define SIDE 42

static unsigned char boards[2][SIDE][SIDE];

int generation(unsigned char (*to)[SIDE], unsigned char (*from)[SIDE]) {
    int population = 0;
    for (int y = 1; y < SIDE - 1; y++)
        for (int x = 1; x < SIDE - 1; x++) {
            int near = -from[y][x];
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++) near += from[y + dy][x + dx];
            population += to[y][x] = near == 3 || (near == 2 && from[y][x]);
        }
    return population;
}

int main(void) {
    uint32_t sum = 0;
    for (int y = 1; y < SIDE - 1; y++)
        for (int x = 1; x < SIDE - 1; x++) boards[0][y][x] = next_random() >> 23;
    for (int turn = 0; turn < 14; turn++) sum = fold(sum, generation(boards[~turn & 1], boards[turn & 1]));
    return report(sum);
}
