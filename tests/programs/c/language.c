/* The parts of C, and of GNU C, that each need something of a target. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

struct record { int whole; double real; char text[3]; unsigned low : 3, high : 12; };
struct pair { float x, y; };
typedef int quad __attribute__((vector_size(16)));

static struct record table[] = {{1, 2.5, "ab", 7, 100}, [2] = {.real = 3.0}, {.text = {1, 2}}};
static jmp_buf escape;

__attribute__((noinline)) struct pair doubled(float x) { return (struct pair){x, x * 2}; }
__attribute__((noinline)) struct record raised(struct record r) { r.high++; return r; }
__attribute__((noinline)) void leave(int code) { longjmp(escape, code); }

old_style(a, b) char a; float b; { return a + b; }

static double total(int count, ...) {
    va_list list;
    double sum = 0;
    va_start(list, count);
    while (count--) {
        sum += va_arg(list, int);
        sum += va_arg(list, double);
    }
    sum += va_arg(list, struct pair).y + va_arg(list, long long);
    va_end(list);
    return sum;
}

static void division(void) {
    CHECK(HIDDEN(-77) / HIDDEN(10) == -7 && HIDDEN(-77) % HIDDEN(10) == -7);
    CHECK(HIDDEN(77) / HIDDEN(-10) == -7 && HIDDEN(77) % HIDDEN(-10) == 7);
    CHECK(HIDDEN(-2147483647 - 1) / HIDDEN(2) == -1073741824);
    CHECK(HIDDEN(0xfffffffeu) / HIDDEN(1u) == 0xfffffffeu && HIDDEN(0xfffffffeu) % HIDDEN(0x80000000u) == 0x7ffffffe);
    CHECK(HIDDEN(~0ull) / HIDDEN(10ull) == 1844674407370955161 && HIDDEN(~0ull) % HIDDEN(10ull) == 5);
    CHECK(HIDDEN(~0ull) / HIDDEN(1ull << 63) == 1 && HIDDEN(3ull) / HIDDEN(~0ull) == 0);
    CHECK(HIDDEN(-1000000000007ll) / HIDDEN(1000ll) == -1000000000 && HIDDEN(-1000000000007ll) % 1000 == -7);
}

static int by_labels(void) {
    static void *steps[] = {&&first, &&second};
    int value = 0;
    goto *steps[HIDDEN(0)];
first:
    value = ({ int three = 3; three * 2; });
    goto *steps[HIDDEN(1)];
second:
    switch (value) {
    case 1: case 2: case 3: value = 9;
    case 4 ... 8: return value + 100;
    default: return 0;
    }
}

int main(void) {
    int size = HIDDEN(5), grid[size][size + 1];
    for (int row = 0; row < size; row++)
        for (int column = 0; column <= size; column++) grid[row][column] = row * column;
    CHECK(grid[4][5] == 20 && sizeof grid == 120);

    CHECK(COUNT(table) == 4 && table[2].real == 3 && !strcmp(table[0].text, "ab"));
    CHECK(raised(table[0]).high == 101 && table[0].high == 100 && raised(table[0]).low == 7);
    CHECK(doubled(2).y == 4 && old_style(3, 4.5) == 7);
    CHECK(total(5, 1, .5, 2, .5, 3, .5, 4, .5, 5, .25, doubled(8), 1000ll) == 1033.25);
    CHECK(by_labels() == 106);
    division();

    quad x = {1, 2, 3, HIDDEN(4)}, y = x * x + 1;
    CHECK(y[3] == 17 && (x < y)[0] == -1);

    CHECK((unsigned long long)HIDDEN(1e19) == 10000000000000000000ull && HIDDEN(1ull << 63) + 0.0 == 0x1p63);
    char *text = malloc(40);
    snprintf(text, 40, "%5.2f|%-4d|%llx|%s", HIDDEN(3.14159), -7, 1ull << 40, "end");
    CHECK(!strcmp(text, " 3.14|-7  |10000000000|end"));

    switch (setjmp(escape)) {
    case 0: leave(3);
    default: return 1;
    case 3: return failures;
    }
}
