/* Four ways to compute C += A B, where A has m rows and k columns and B has n columns. The matrices are stored by
   columns, as in Fortran, `lead` elements apart. Every size is a multiple of 4, and m of 16. */
#include "../study.h"

#define DGEMM(name)                                                                                      \
    STUDIED void name(long m, long n, long k, const double *restrict a, const double *restrict b, \
                      double *restrict c, long lead)
#define A(row, column) a[(row) + (column) * lead]
#define B(row, column) b[(row) + (column) * lead]
#define C(row, column) c[(row) + (column) * lead]
#define FOUR(DO, x) DO(0, x) DO(1, x) DO(2, x) DO(3, x)
#define SIXTEEN(DO) FOUR(DO, 0) FOUR(DO, 1) FOUR(DO, 2) FOUR(DO, 3)

DGEMM(plain) {
    for (long j = 0; j < n; j++)
        for (long l = 0; l < k; l++)
            for (long i = 0; i < m; i++) C(i, j) += A(i, l) * B(l, j);
}

DGEMM(inner_unrolled) {
#define ONE(row, _) C(i + row, j) += A(i + row, l) * B(l, j);
    for (long j = 0; j < n; j++)
        for (long l = 0; l < k; l++)
            for (long i = 0; i < m; i += 4) { FOUR(ONE, ) }
}

/* A tile of four by four stays in registers. */
#define LOAD(row, column) double c##row##column = C(i + row, j + column);
#define STORE(row, column) C(i + row, j + column) = c##row##column;

DGEMM(all_unrolled) {
#define ADD(row, column) c##row##column += A(i + row, at) * B(at, j + column);
#define STEP(depth) { long at = l + depth; SIXTEEN(ADD) }
    for (long j = 0; j < n; j += 4)
        for (long i = 0; i < m; i += 4) {
            SIXTEEN(LOAD)
            for (long l = 0; l < k; l += 4) { STEP(0) STEP(1) STEP(2) STEP(3) }
            SIXTEEN(STORE)
        }
}

/* Sixteen rows of A stay in the cache for all of B. */
DGEMM(blocked) {
#define ADD_BY_POINTERS(row, column) c##row##column += left[row] * right##column[0];
#define AIM(column, _) const double *right##column = &B(0, j + column);
#define ADVANCE(column, _) right##column++;
#define TURN { SIXTEEN(ADD_BY_POINTERS) FOUR(ADVANCE, ) left += lead; }
    for (long top = 0; top < m; top += 16)
        for (long j = 0; j < n; j += 4)
            for (long i = top; i < top + 16; i += 4) {
                const double *left = &A(i, 0);
                FOUR(AIM, )
                SIXTEEN(LOAD)
                for (long l = k; l > 0; l -= 4) { TURN TURN TURN TURN }
                SIXTEEN(STORE)
            }
}
