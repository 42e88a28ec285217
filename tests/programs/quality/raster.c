/* Draws lines, discs and rectangles in a frame buffer. */
#include "common.h"

#define SIDE 64

struct canvas {
    uint16_t *pixels;
    int width, height;
};

static void plot(struct canvas *canvas, int x, int y, uint16_t colour) {
    if (x >= 0 && x < canvas->width && y >= 0 && y < canvas->height) canvas->pixels[y * canvas->width + x] = colour;
}

void line(struct canvas *canvas, int x, int y, int to_x, int to_y, uint16_t colour) {
    int across = to_x > x ? to_x - x : x - to_x, down = to_y > y ? y - to_y : to_y - y;
    int step_x = x < to_x ? 1 : -1, step_y = y < to_y ? 1 : -1, error = across + down;
    while (plot(canvas, x, y, colour), x != to_x || y != to_y) {
        int twice = 2 * error;
        if (twice >= down) error += down, x += step_x;
        if (twice <= across) error += across, y += step_y;
    }
}

void disc(struct canvas *canvas, int x, int y, int radius, uint16_t colour) {
    for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++)
            if (dx * dx + dy * dy <= radius * radius) plot(canvas, x + dx, y + dy, colour);
}

void darken(struct canvas *canvas, int left, int top, int width, int height) {
    for (int y = top; y < top + height; y++) {
        uint16_t *row = canvas->pixels + y * canvas->width + left;
        for (int x = 0; x < width; x++) row[x] = row[x] >> 1 & 0x7bef;
    }
}

int main(void) {
    static uint16_t pixels[SIDE * SIDE];
    struct canvas canvas = {pixels, SIDE, SIDE};
    uint32_t sum = 0;
    for (int i = 0; i < 400; i++) {
        int bits = next_random(), x = bits & 63, y = bits >> 6 & 63;
        line(&canvas, x, y, (bits >> 12 & 63) + 4, (bits >> 18) - 4, bits);
        if (i % 8 == 0) disc(&canvas, x, y, 3 + (bits >> 21), i);
        if (i % 8 == 4) darken(&canvas, x / 2, y / 2, 20 + i % 11, 24);
    }
    for (int i = 0; i < SIDE * SIDE; i++) sum = fold(sum, pixels[i]) + 1;
    return report(sum);
}
