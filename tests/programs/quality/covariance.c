/* The covariances of a table's columns. */
#include "common.h"

#define ROWS 32
#define COLUMNS 16

static double table[ROWS][COLUMNS], means[COLUMNS], result[COLUMNS][COLUMNS];

void covariance(int rows, int columns) {
    for (int j = 0; j < columns; j++) {
        means[j] = 0;
        for (int i = 0; i < rows; i++) means[j] += table[i][j];
        means[j] /= rows;
    }
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) table[i][j] -= means[j];
    for (int i = 0; i < columns; i++)
        for (int j = i; j < columns; j++) {
            result[i][j] = 0;
            for (int k = 0; k < rows; k++) result[i][j] += table[k][i] * table[k][j];
            result[j][i] = result[i][j] *= 0.03125;
        }
}

int main(void) {
    uint32_t sum = 0;
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < ROWS; i++)
            for (int j = 0; j < COLUMNS; j++) table[i][j] = (int)(next_random() >> 16);
        covariance(ROWS, COLUMNS - round % 3);
        sum = fold(sum, (int)result[3][7]);
    }
    return report(sum);
}
