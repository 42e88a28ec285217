/* Clusters points around the nearest of some centres. */
#include "common.h"

#define POINTS 200
#define CENTRES 6
#define AXES 4

static float points[POINTS][AXES], centres[CENTRES][AXES];

static float distance(const float *a, const float *b) {
    float sum = 0;
    for (int axis = 0; axis < AXES; axis++) sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
    return sum;
}

int improve(void) {
    float totals[CENTRES][AXES] = {{0}};
    int counts[CENTRES] = {0};
    for (int i = 0; i < POINTS; i++) {
        int nearest = 0;
        float least = 1e9f;
        for (int k = 0; k < CENTRES; k++) {
            float own = distance(points[i], centres[k]);
            if (own < least) least = own, nearest = k;
        }
        counts[nearest]++;
        for (int axis = 0; axis < AXES; axis++) totals[nearest][axis] += points[i][axis];
    }
    /* Whole coordinates keep every sum exact. */
    for (int k = 0; k < CENTRES; k++)
        for (int axis = 0; counts[k] && axis < AXES; axis++) centres[k][axis] = (int)totals[k][axis] / counts[k];
    return counts[0];
}

int main(void) {
    uint32_t sum = 0;
    for (int i = 0; i < POINTS; i++)
        for (int axis = 0; axis < AXES; axis++) centres[i % CENTRES][axis] = points[i][axis] = (int)(next_random() >> 16);
    for (int round = 0; round < 16; round++) sum = fold(sum, improve());
    return report(sum);
}
