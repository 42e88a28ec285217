/* Which instruction misses the cache? One load walks along a row, and the other down a column.

       cyclade run --cpu 21164 -O1 --show misses --top 3 misses.c */
#include "../study.h"

#define SIZE 260

long matrix[SIZE][SIZE];

STUDIED long asymmetry(void) {
    long total = 0;
    for (long i = 0; i < SIZE; i++)
        for (long j = 0; j < SIZE; j++) {
            long along = matrix[i][j];
            long down = matrix[j][i];
            total += along ^ down;
        }
    return total;
}

int main(void) {
    long total = 0;
    matrix[1][2] = UNKNOWN(3);
    MEASURE(1, total += asymmetry());
    return total != 12;
}
