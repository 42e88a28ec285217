/* The convex hull of points, and tests against it. */
#include "common.h"

typedef struct {
    short x, y;
} point;

static point points[256], hull[512];

static int turn(point a, point b, point c) { return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x); }

static int precedes(point a, point b) { return a.x < b.x || (a.x == b.x && a.y < b.y); }

int wrap(point *all, int count) {
    for (int i = 1; i < count; i++) {
        point held = all[i], *at = all + i;
        for (; at > all && precedes(held, at[-1]); at--) *at = at[-1];
        *at = held;
    }
    int size = 0;
    for (int i = 0; i < count; hull[size++] = all[i++])
        while (size > 1 && turn(hull[size - 2], hull[size - 1], all[i]) <= 0) size--;
    for (int i = count - 2, floor = size; i >= 0; hull[size++] = all[i--])
        while (size > floor && turn(hull[size - 2], hull[size - 1], all[i]) <= 0) size--;
    return size - 1;
}

int is_inside(point one, int size) {
    for (int i = 0; i < size; i++)
        if (turn(hull[i], hull[i + 1], one) < 0) return 0;
    return 1;
}

static point random_point(void) {
    uint32_t bits = next_random();
    return (point){bits >> 14, bits >> 3 & 1023};
}

int main(void) {
    uint32_t sum = 0;
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 256; i++) points[i] = random_point();
        int size = wrap(points, 256);
        for (int i = 0; i < 400; i++) sum += is_inside(random_point(), size);
        sum = fold(sum, size);
    }
    return report(sum);
}
