/* Decodes a convolutional code. */
#include "common.h"

#define STATES 16
#define LENGTH 400

static uint8_t symbols[LENGTH], outputs[2 * STATES], choices[LENGTH][STATES];

static int parity(unsigned bits) { return bits ^= bits >> 4, bits ^= bits >> 2, (bits ^ bits >> 1) & 1; }

uint32_t decode(const uint8_t *received, int length) {
    static const uint8_t wrong_bits[4] = {0, 1, 1, 2};
    short costs[STATES], next[STATES];
    for (int state = 0; state < STATES; state++) costs[state] = state ? 100 : 0;
    for (int time = 0; time < length; time++) {
        for (int state = 0; state < STATES; state++) {
            int low = costs[state >> 1] + wrong_bits[outputs[state] ^ received[time]];
            int high = costs[(state + STATES) >> 1] + wrong_bits[outputs[state + STATES] ^ received[time]];
            choices[time][state] = high < low;
            next[state] = high < low ? high : low;
        }
        for (int state = 0; state < STATES; state++) costs[state] = next[state];
    }
    uint32_t sum = costs[0];
    for (int time = length - 1, state = 0; time >= 0; time--) {
        sum = fold(sum, state & 1);
        state = (state + STATES * choices[time][state]) >> 1;
    }
    return sum;
}

int main(void) {
    uint32_t sum = 0;
    for (int i = 0; i < 2 * STATES; i++) outputs[i] = parity(i & 023) << 1 | parity(i & 035);
    for (int round = 0; round < 5; round++) {
        for (int time = 0, held = 0; time < LENGTH; time++) {
            uint32_t bits = next_random();
            held = (held << 1 | bits >> 23) & (2 * STATES - 1);
            symbols[time] = outputs[held] ^ ((bits >> 10 & 15) == 0);
        }
        sum = fold(sum, decode(symbols, LENGTH));
    }
    return report(sum);
}
