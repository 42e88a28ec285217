/* Converts pixels to luminance and chrominance, and dithers them. */
#include "common.h"

#define WIDTH 48
#define HEIGHT 32

static struct pixel {
    uint8_t red, green, blue;
} picture[WIDTH * HEIGHT];
static uint8_t luma[WIDTH * HEIGHT], chroma[WIDTH * HEIGHT];

static uint8_t saturate(int value) { return value < 0 ? 0 : value > 255 ? 255 : value; }

void convert(const struct pixel *in, uint8_t *y, uint8_t *u, int count) {
    for (int i = 0; i < count; i++) {
        y[i] = (77 * in[i].red + 150 * in[i].green + 29 * in[i].blue) >> 8;
        u[i] = saturate(128 + ((in[i].blue - y[i]) * 144 >> 8));
    }
}

int dither(const uint8_t *in) {
    short errors[2][WIDTH + 2] = {{0}};
    int lit = 0;
    for (int row = 0; row < HEIGHT; row++) {
        short *here = errors[row & 1] + 1, *below = errors[~row & 1] + 1;
        for (int x = 0; x < WIDTH; x++) {
            int error = *in++ + here[x] / 16;
            if (error > 127) error -= 255, lit++;
            here[x] = 0;
            here[x + 1] += 7 * error, below[x - 1] += 3 * error, below[x] += 5 * error, below[x + 1] += error;
        }
    }
    return lit;
}

int main(void) {
    uint32_t sum = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        uint32_t bits = next_random();
        picture[i] = (struct pixel){bits, bits >> 8, bits >> 16};
    }
    for (int round = 0; round < 8; round++) {
        picture[round].green ^= 128;
        convert(picture, luma, chroma, WIDTH * HEIGHT);
        sum = fold(sum, dither(round & 1 ? luma : chroma));
    }
    return report(sum);
}
