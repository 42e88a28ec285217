/* Where C leaves a choice, or GNU C adds something, the compiler does as gcc does. */
#include <stdarg.h>

#include "check.h"

enum colour { RED };
enum shape { ROUND };
_Static_assert(!__builtin_types_compatible_p(enum colour, enum shape), "");
_Static_assert(__builtin_types_compatible_p(enum colour, unsigned), "");
_Static_assert(_Generic((enum shape)0, enum colour: 0, enum shape: 1), "");
_Static_assert(sizeof(unsigned __INT16_TYPE__) == 2, "");

static void aligned(void) __attribute__((aligned(64)));
static void aligned(void) {}

__attribute__((optimize("no-strict-aliasing"), noinline)) int punned(int *whole, float *real) {
    *whole = 1;
    *real = 0;
    return *whole;
}

__attribute__((optimize("-fwrapv"), noinline)) int grows(int x) { return x + 1 > x; }

/* Some assemblers have registers of these names. */
volatile int d1 = 1, a0 = 2, sp = 3, fp0 = 4, zero = 5, lr = 6, v1 = 7, pc = 8;

struct large { char bytes[1001]; };

__attribute__((noinline)) int ends(int first, struct large a, struct large b, int last, ...) {
    va_list list;
    va_start(list, last);
    int more = va_arg(list, struct large).bytes[500];
    more += va_arg(list, int);
    va_end(list);
    return first + a.bytes[0] + a.bytes[39] + a.bytes[40] + a.bytes[1000] + b.bytes[1] + last + more;
}

int main(void) {
    volatile struct { unsigned long long forty : 40, more : 41; long long signed_ : 33; } wide = {
        1ULL << 39, 1ULL << 39, -1};
    CHECK(wide.forty + wide.forty == 0 && wide.forty + wide.more == 1ULL << 40);
    CHECK(wide.forty << 1 == 0 && wide.forty * 2ULL == 1ULL << 40 && ~wide.forty == (1ULL << 39) - 1);
    CHECK(wide.signed_ < 0u && wide.signed_ + wide.forty == (1ULL << 39) - 1 && wide.forty * 2.0 == 0x1p40);

    CHECK(__alignof__(aligned) == 64 && HIDDEN((unsigned long)aligned) % 64 == 0);
    CHECK(d1 + a0 + sp + fp0 + zero + lr + v1 + pc == 36);
    int word;
    CHECK(punned(&word, (float *)&word) == 0 && !grows(__INT_MAX__));
    __asm__("" : "=r"(word) : "0"(HIDDEN(-5LL)));
    CHECK(word == -5);

    static struct large large = {{1, 2, [39] = 4, 8, [500] = 16, [1000] = 32}};
    CHECK(ends(100, large, large, 200, large, 400) == 763);
    return failures;
}
