/* Solves noughts and crosses with alpha-beta pruning. */
#include "common.h"

static const unsigned char lines[8][3] = {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6}, {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}};
static signed char board[9];
static unsigned visits;

static int has_won(int side) {
    for (int i = 0; i < 8; i++)
        if (board[lines[i][0]] == side && board[lines[i][1]] == side && board[lines[i][2]] == side) return 1;
    return 0;
}

int search(int side, int empty, int alpha, int beta) {
    visits++;
    if (has_won(-side)) return -1 - empty;
    if (!empty) return 0;
    for (int cell = 0; cell < 9 && alpha < beta; cell++) {
        if (board[cell]) continue;
        board[cell] = side;
        int score = -search(-side, empty - 1, -beta, -alpha);
        board[cell] = 0;
        if (score > alpha) alpha = score;
    }
    return alpha;
}

int main(void) {
    uint32_t sum = 0;
    for (int first = 0; first < 5; first += 4) {
        board[first] = 1;
        sum = fold(sum, search(-1, 8, -10, 10));
        board[first] = 0;
    }
    return report(sum + visits);
}
