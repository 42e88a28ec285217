/* The built-in functions that are macros, and a wide bit-field at the end of a local. */
#include <limits.h>

#include "check.h"

typedef int quad __attribute__((vector_size(16)));
long long llabs(long long);
double fabs();

int main(void) {
    volatile long long least = LLONG_MIN, most = LLONG_MAX;
    volatile double zero = 0;
    int word;
    unsigned char byte;
    long long wide;
    unsigned long long size;
    CHECK(__builtin_add_overflow(INT_MAX, 1, &word) && word == INT_MIN && !__builtin_add_overflow(-1, 256u, &byte) && byte == 255);
    CHECK(!__builtin_add_overflow(most, most, &size) && __builtin_add_overflow(least, least, &wide) && wide == 0);
    CHECK(__builtin_sub_overflow(0u, 1, &size) && !__builtin_sub_overflow(0u, 1, &word) && !__builtin_sub_overflow(0, least, &size));
    CHECK(!__builtin_mul_overflow(least, -1, &size) && __builtin_mul_overflow(least, -1, &wide) && __builtin_mul_overflow(least, 2, &wide));
    CHECK(!__builtin_mul_overflow(-3, 0, &byte) && __builtin_mul_overflow(-1u, -1u, &wide) && !__builtin_mul_overflow(least / 2, 2, &wide));
    CHECK(__builtin_ffs(0) == 0 && __builtin_ffs(INT_MIN) == 32 && __builtin_ffsll(least) == 64);
    CHECK(__builtin_signbit(-zero) && !__builtin_signbit(zero) && __builtin_isinf(-1 / zero) && !__builtin_isinf(zero / zero));
    struct { unsigned long long first : 32, last : 32; } fields = {1, most & 5};
    CHECK(fields.last == 5);
    CHECK(__builtin_clrsb(HIDDEN(0)) == 31 && __builtin_clrsb(HIDDEN(-2)) == 30 && __builtin_clrsbll(least) == 0);
    CHECK(__builtin_classify_type(zero) == 8 && __builtin_classify_type(fields) == 12 && __builtin_classify_type("") == 5);
    CHECK(__builtin_isunordered(1, zero / zero) && !__builtin_islessgreater(zero, 0) && __builtin_isless(zero, 1));
    CHECK(llabs(-most) == most && __builtin_abs(HIDDEN(7)) == 7 && fabs(zero - 2) == 2);
    quad a = {10, 11, 12, 13}, b = {20, 21, 22, 23}, mask = {7, 0, HIDDEN(4), 9};
    quad one = __builtin_shuffle(a, (quad){7, 0, 4, 9}), two = __builtin_shuffle(a, b, mask);
    CHECK(one[0] == 13 && one[1] == 10 && one[2] == 10 && one[3] == 11);
    CHECK(two[0] == 23 && two[1] == 10 && two[2] == 20 && two[3] == 11);
    return failures;
}
