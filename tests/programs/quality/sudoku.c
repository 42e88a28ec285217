/* Fills a grid by backtracking, with sets in bits. */
#include "common.h"

static uint8_t cells[81];
static uint16_t rows[9], columns[9], boxes[9];
static unsigned guesses;

static int box_of(int cell) { return cell / 27 * 3 + cell % 9 / 3; }

static void toggle(int cell, unsigned bit) { rows[cell / 9] ^= bit, columns[cell % 9] ^= bit, boxes[box_of(cell)] ^= bit; }

static int size_of(unsigned set) {
    int count = 0;
    for (; set; set &= set - 1) count++;
    return count;
}

int solve(void) {
    int chosen = -1, fewest = 10;
    unsigned options = 0;
    for (int cell = 0; cell < 81; cell++) {
        if (cells[cell]) continue;
        unsigned open = ~(rows[cell / 9] | columns[cell % 9] | boxes[box_of(cell)]) & 511;
        if (size_of(open) < fewest) fewest = size_of(open), chosen = cell, options = open;
    }
    if (chosen < 0) return 1;
    for (int digit = 0; digit < 9; digit++) {
        if (!(options >> digit & 1)) continue;
        guesses++, cells[chosen] = digit + 1, toggle(chosen, 1 << digit);
        if (solve()) return 1;
        cells[chosen] = 0, toggle(chosen, 1 << digit);
    }
    return 0;
}

int main(void) {
    uint32_t sum = 0;
    for (int round = 0; round < 5; round++) {
        for (int i = 0; i < 9; i++) rows[i] = columns[i] = boxes[i] = 0;
        for (int cell = 0; cell < 81; cell++) {
            int digit = (cell / 9 * 3 + cell / 27 + cell + round) % 9;
            cells[cell] = next_random() >> 22 ? 0 : digit + 1;
            if (cells[cell]) toggle(cell, 1 << digit);
        }
        sum += solve();
        sum = fold(sum, guesses + cells[40]);
    }
    return report(sum);
}
