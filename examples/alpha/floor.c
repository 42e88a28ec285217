/* floor(x) by the library, or by adding and subtracting 2^52 with chopped rounding. They agree for 0 <= x < 2^52.

       cyclade compare --cpu 21164 -ffinite-math-only 'floor.c -DVERSION=floor' 'floor.c -DVERSION=chopped' */
#include "../study.h"
#include <math.h>

#define COUNT 400

static inline double chopped(double x) {
    double shifted;
    __asm__("addt/c %1, %2, %0" : "=f"(shifted) : "f"(x), "f"(0x1p52));
    return shifted - 0x1p52;
}

STUDIED void floors(long count, const double *restrict x, double *restrict whole) {
    for (long i = 0; i < count; i++) whole[i] = VERSION(x[i]);
}

int main(void) {
    static struct { double x[COUNT], whole[COUNT]; } data = {{0, 0.999, 0x1p52 - 0.5}};
    for (int i = 3; i < COUNT; i++) data.x[i] = i * i * 0.37;
    MEASURE(10, floors(UNKNOWN(COUNT), data.x, data.whole));
    for (int i = 0; i < COUNT; i++) printf("%.1f\n", data.whole[i]);
}
