/* C += A B on 64 by 64 floats, with intrinsics. The SPU's peak is one multiply-add of four lanes a cycle, which
   would be 65,536 cycles a call.

       cyclade run --cpu spu -O3 --function sgemm examples/spu/sgemm.c

   Eight rows by eight vectors of C stay in registers, so that the loads and shuffles on the odd pipe are far fewer
   than the multiply-adds on the even one. */
#include <spu_intrinsics.h>
#include <stdio.h>

#define SIZE 64
#define WIDTH (SIZE / 4)

#define ROWS(DO, x) DO(0, x) DO(1, x) DO(2, x) DO(3, x) DO(4, x) DO(5, x) DO(6, x) DO(7, x)
#define COLUMNS(i, DO) DO(i, 0) DO(i, 1) DO(i, 2) DO(i, 3) DO(i, 4) DO(i, 5) DO(i, 6) DO(i, 7)

#define LOAD_C(i, j) vec_float4 c##i##j = block[i * WIDTH + j];
#define STORE_C(i, j) block[i * WIDTH + j] = c##i##j;
#define LOAD_A(i, _) vec_float4 a##i = left[i * WIDTH];
#define LOAD_B(lane, j) vec_float4 b##j = right[lane * WIDTH + j];
#define ADD(i, j) c##i##j = spu_madd(factor, b##j, c##i##j);
#define ADD_ROW(i, lane) { vec_float4 factor = spu_shuffle(a##i, a##i, spread##lane); COLUMNS(i, ADD) }
#define STEP(lane) { COLUMNS(lane, LOAD_B) ROWS(ADD_ROW, lane) }
#define SPREAD(lane) const vec_uchar16 spread##lane = (vec_uchar16)spu_splats(0x00010203 + lane * 0x04040404);

__attribute__((noinline)) void sgemm(const vec_float4 *restrict a, const vec_float4 *restrict b, vec_float4 *restrict c) {
    SPREAD(0) SPREAD(1) SPREAD(2) SPREAD(3)
    for (int row = 0; row < SIZE; row += 8)
        for (int column = 0; column < WIDTH; column += 8) {
            const vec_float4 *left = a + row * WIDTH, *right = b + column;
            vec_float4 *block = c + row * WIDTH + column;
            ROWS(COLUMNS, LOAD_C)
            for (int k = 0; k < WIDTH; k++, left++, right += 4 * WIDTH) {
                ROWS(LOAD_A, )
                STEP(0) STEP(1) STEP(2) STEP(3)
            }
            ROWS(COLUMNS, STORE_C)
        }
}

static union {
    float at[SIZE][SIZE];
    vec_float4 vectors[SIZE * WIDTH];
} a, b, c;

/* Exits with 0 if the diagonal is right. */
int main(void) {
    for (int i = 0; i < SIZE; i++)
        for (int j = 0; j < SIZE; j++) a.at[i][j] = (i + 3 * j) & 7, b.at[i][j] = (5 * i + j) & 15;
    sgemm(a.vectors, b.vectors, c.vectors);
    for (int i = 0; i < SIZE; i++) {
        float sum = 0;
        for (int k = 0; k < SIZE; k++) sum += a.at[i][k] * b.at[k][i];
        if (sum != c.at[i][i]) return 1;
    }
    printf("%g\n", c.at[SIZE - 1][1]);
    return 0;
}
