/* Reed-Solomon parity and syndromes. */
#include "common.h"

#define PARITY 16

static uint8_t powers[512], logarithms[256], generator[PARITY + 1] = {1}, block[200 + PARITY];

static uint8_t times(uint8_t a, uint8_t b) { return a && b ? powers[logarithms[a] + logarithms[b]] : 0; }

void add_parity(uint8_t *data, int length) {
    uint8_t *parity = data + length;
    for (int j = 0; j < PARITY; j++) parity[j] = 0;
    for (int i = 0; i < length; i++) {
        uint8_t feedback = data[i] ^ parity[0];
        for (int j = 1; j < PARITY; j++) parity[j - 1] = parity[j] ^ times(feedback, generator[j]);
        parity[PARITY - 1] = times(feedback, generator[PARITY]);
    }
}

uint8_t syndrome(const uint8_t *data, int length, uint8_t root) {
    uint8_t value = 0;
    for (int i = 0; i < length; i++) value = times(value, root) ^ data[i];
    return value;
}

int main(void) {
    uint32_t sum = 0;
    for (unsigned i = 0, value = 1; i < 255; i++) {
        powers[i] = powers[i + 255] = value, logarithms[value] = i;
        if ((value <<= 1) & 256) value ^= 0x11d;
    }
    for (int i = 0; i < PARITY; i++)
        for (int j = i + 1; j > 0; j--) generator[j] ^= times(generator[j - 1], powers[i]);
    for (int round = 0; round < 8; round++) {
        for (int i = 0; i < 200; i++) block[i] = next_random();
        add_parity(block, 200);
        block[round] ^= round;
        for (int i = 0; i < PARITY; i++) sum = fold(sum, syndrome(block, sizeof block, powers[i]));
    }
    return report(sum);
}
