/* A string's vibration by finite differences, heard through a recursive filter. */
#include "common.h"

#define POINTS 300

struct filter {
    float gains[3], feedback[2], state[2];
};

static float heights[POINTS], speeds[POINTS], sound[200], heard[200];

void vibrate(float *height, float *speed, int count, float stiffness) {
    for (int i = 1; i < count - 1; i++) speed[i] += stiffness * (height[i - 1] - 2 * height[i] + height[i + 1]);
    for (int i = 1; i < count - 1; i++) height[i] += speed[i];
}

void apply(struct filter *filter, float *out, const float *in, int count) {
    for (int i = 0; i < count; i++) {
        float value = filter->gains[0] * in[i] + filter->state[0];
        filter->state[0] = filter->gains[1] * in[i] - filter->feedback[0] * value + filter->state[1];
        filter->state[1] = filter->gains[2] * in[i] - filter->feedback[1] * value;
        out[i] = value;
    }
}

int main(void) {
    struct filter filter = {{0.25f, 0.5f, 0.25f}, {-0.25f, 0.25f}};
    for (int i = 0; i < POINTS; i++) heights[i] = i < 100 ? 2 * i : POINTS - 1 - i;
    for (int time = 0; time < 200; time++) {
        vibrate(heights, speeds, POINTS, 0.25f);
        sound[time] = heights[60];
    }
    for (int round = 0; round < 30; round++) apply(&filter, heard, round ? heard : sound, 200);
    return report((int)heard[180]);
}
