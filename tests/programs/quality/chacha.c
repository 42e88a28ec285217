/* A stream cipher of additions, rotations and exclusive ors. */
#include "common.h"

static uint32_t message[256];

static inline uint32_t rotate(uint32_t x, int by) { return x << by | x >> (32 - by); }

static inline void quarter(uint32_t *x, int a, int b, int c, int d) {
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 16);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 12);
    x[a] += x[b], x[d] = rotate(x[d] ^ x[a], 8);
    x[c] += x[d], x[b] = rotate(x[b] ^ x[c], 7);
}

void encipher(uint32_t *text, uint32_t *key) {
    uint32_t x[16];
    for (int i = 0; i < 16; i++) x[i] = key[i];
    for (int round = 0; round < 10; round++) {
        quarter(x, 0, 4, 8, 12), quarter(x, 1, 5, 9, 13), quarter(x, 2, 6, 10, 14), quarter(x, 3, 7, 11, 15);
        quarter(x, 0, 5, 10, 15), quarter(x, 1, 6, 11, 12), quarter(x, 2, 7, 8, 13), quarter(x, 3, 4, 9, 14);
    }
    for (int i = 0; i < 16; i++) text[i] ^= x[i] + key[i];
    key[12]++;
}

int main(void) {
    uint32_t key[16], sum = 0;
    for (int i = 0; i < 16; i++) key[i] = next_random();
    for (int block = 0; block < 500; block++) encipher(message + block % 16 * 16, key);
    for (int i = 0; i < 256; i++) sum = fold(sum, message[i]);
    return report(sum);
}
