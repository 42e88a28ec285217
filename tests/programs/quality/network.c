/* Two layers of a quantised neural network. */
#include "common.h"

#define INPUTS 96
#define HIDDEN 32
#define OUTPUTS 10

static int8_t first[HIDDEN * INPUTS], second[OUTPUTS * HIDDEN], input[INPUTS + 40];

void layer(int8_t *out, const int8_t *weights, const int8_t *in, int rows, int columns) {
    for (int row = 0; row < rows; row++) {
        int32_t sum = 64;
        for (int column = 0; column < columns; column++) sum += weights[row * columns + column] * in[column];
        sum >>= 9;
        out[row] = sum < 0 ? 0 : sum > 127 ? 127 : sum;
    }
}

static int strongest(const int8_t *values, int count) {
    int best = 0;
    for (int i = 1; i < count; i++)
        if (values[i] > values[best]) best = i;
    return best;
}

static void fill(int8_t *values, size_t count) {
    while (count--) *values++ = (int)(next_random() >> 16) - 128;
}

int main(void) {
    uint32_t sum = 0;
    fill(first, sizeof first), fill(second, sizeof second), fill(input, sizeof input);
    for (int round = 0; round < 40; round++) {
        int8_t hidden[HIDDEN], output[OUTPUTS];
        layer(hidden, first, input + round, HIDDEN, INPUTS);
        layer(output, second, hidden, OUTPUTS, HIDDEN);
        sum = fold(sum, strongest(output, OUTPUTS));
    }
    return report(sum);
}
