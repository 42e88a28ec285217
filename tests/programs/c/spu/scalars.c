/* What takes the SPU a sequence of instructions, against what the front end makes of the same constants. */
#include "../check.h"
#include <string.h>

#define INTEGERS(X, ...) X(0, __VA_ARGS__) X(1, __VA_ARGS__) X(-1, __VA_ARGS__) X(-32768, __VA_ARGS__) X(0xffffffffLL, __VA_ARGS__) \
    X(0x180000001LL, __VA_ARGS__) X(-0x123456789abcdefLL, __VA_ARGS__) X(0x7fffffffffffffffLL, __VA_ARGS__)
/* The PowerXCell 8i's comparisons take a denormal as zero. */
#ifdef __SPU_EDP__
#define LEAST 0x1p-1022
#else
#define LEAST 0x1p-1074
#endif
#define DOUBLES(X, ...) X(0.0, __VA_ARGS__) X(-0.0, __VA_ARGS__) X(LEAST, __VA_ARGS__) X(-LEAST, __VA_ARGS__) \
    X(1.0, __VA_ARGS__) X(0x1.0000000000001p0, __VA_ARGS__) X(-1.0, __VA_ARGS__) X(-0x1.00000fffffff1p0, __VA_ARGS__) \
    X(1.0 / 0.0, __VA_ARGS__) X(-1.0 / 0.0, __VA_ARGS__) X(0.0 / 0.0, __VA_ARGS__)

#define RELATIONS(a, b) ((a) == (b) | ((a) != (b)) << 1 | ((a) < (b)) << 2 | ((a) <= (b)) << 3 | ((a) > (b)) << 4 | ((a) >= (b)) << 5)
#define U(a) ((unsigned long long)(a))
#define MIXED(a, b) (U(a) * (b) ^ (U(a) + (b)) * 3 ^ (U(a) - (b)) << 1 ^ U(a) << ((b) & 63) ^ U(a) >> ((b) & 61) \
    ^ (long long)(a) >> ((b) & 47) ^ (unsigned)(a) * (unsigned)(b) ^ U((int)(a)) * (int)(b) ^ U((unsigned)(a)) * (unsigned)(b) << 2 \
    ^ (short)(a) * (short)(b) ^ RELATIONS((long long)(a), (long long)(b)) ^ RELATIONS(U(a), U(b)) << 6 ^ RELATIONS((int)(a), (int)(b)) << 12)
#define ITSELF(a, b) a,
#define WITH(a, F, b) F((a), (b)),
/* Every value of the list with `b`, as a constant and as a variable. */
#define AGAINST(type, LIST, F, b) do { \
    static const type all[] = {LIST(ITSELF, )}; \
    static const long long expected[] = {LIST(WITH, F, b)}; \
    for (int i = 0; i < COUNT(all); i++) { \
        type a = all[i], hidden = b; \
        __asm__("" : "+r"(hidden)); \
        CHECK(F(a, b) == expected[i] && F(a, hidden) == expected[i]); \
    } \
} while (0)

static void operators(void) {
    AGAINST(long long, INTEGERS, MIXED, 0);
    AGAINST(long long, INTEGERS, MIXED, -1);
    AGAINST(long long, INTEGERS, MIXED, 40);
    AGAINST(long long, INTEGERS, MIXED, 0x180000001LL);
    AGAINST(long long, INTEGERS, MIXED, -0x123456789abcdefLL);
    AGAINST(double, DOUBLES, RELATIONS, 0.0);
    AGAINST(double, DOUBLES, RELATIONS, -0.0);
    AGAINST(double, DOUBLES, RELATIONS, 1.0);
    AGAINST(double, DOUBLES, RELATIONS, -1.0);
    AGAINST(double, DOUBLES, RELATIONS, 1.0 / 0.0);
    AGAINST(double, DOUBLES, RELATIONS, 0.0 / 0.0);
}

#define CONVERTS(type, value) CHECK((type)HIDDEN(value) == (type)(value))
#define SAME(F, value) CHECK(F(HIDDEN(value)) == F(value))

static void conversions(void) {
    CONVERTS(double, -2147483647 - 1), CONVERTS(double, 4294967295u), CONVERTS(double, -7LL);
    CONVERTS(double, 0x20000000000003LL), CONVERTS(double, -0x7fffffffffffffffLL), CONVERTS(double, 0x8000000000000401u);
    CONVERTS(int, -2147483648.9), CONVERTS(int, 0.99), CONVERTS(int, -1e-300), CONVERTS(int, -1.0), CONVERTS(unsigned, 4294967295.9);
    CONVERTS(long long, -0x1p63), CONVERTS(long long, -0.5), CONVERTS(long long, 1234567890123.75);
    CONVERTS(unsigned long long, 0x1.fffffffffffffp63), CONVERTS(long long, -3e15f), CONVERTS(unsigned, 3e9f);
    CONVERTS(float, 0.1), CONVERTS(float, -12345), CONVERTS(float, 1LL << 40), CONVERTS(double, 0.1f);
    SAME(__builtin_clzll, 5LL), SAME(__builtin_clzll, 5LL << 40), SAME(__builtin_ctzll, 5LL << 40), SAME(__builtin_popcountll, -6LL);
    SAME(__builtin_bswap16, 0x1234), SAME(__builtin_bswap32, 0x12345678), SAME(__builtin_bswap64, 0x123456789abcdefLL);
    for (int a = -40; a <= 40; a++)
        for (int b = 1; b < 40; b += 3) CHECK((float)(a * b) / b == a && (float)(a * b) / -b == -a);
    /* The zero of a fused difference is positive. */
    double zero = HIDDEN(6.0) - HIDDEN(2.0) * HIDDEN(3.0);
    CHECK(memcmp(&zero, &(double){0}, sizeof zero) == 0);
}

/* A store changes its own bytes and no others, wherever they lie. */
#define UNALIGNED(type) for (int at = 0; at < 20; at++) { \
    struct __attribute__((packed, may_alias)) { type member; } *to = (void *)(changed + at), *from = (void *)(source + 19 - at); \
    reset(); \
    to->member = from->member; \
    CHECK(has_copy(at, 19 - at, sizeof(type))); \
}

static unsigned char source[80], changed[80];

static void reset(void) {
    for (int i = 0; i < COUNT(source); i++) source[i] = i + 1, changed[i] = ~i;
}

static int has_copy(int to, int from, int size) {
    for (int i = 0; i < COUNT(changed); i++)
        if (changed[i] != (unsigned char)(i < to || i >= to + size ? ~i : source[from + i - to])) return 0;
    return 1;
}

static void memory(void) {
    UNALIGNED(short) UNALIGNED(int) UNALIGNED(long long) UNALIGNED(vector int) UNALIGNED(struct { char bytes[39]; })
    for (int at = 0; at < 18; at++)
        for (int size = 0; size < 50; size += 1 + size / 8) {
            reset();
            CHECK(memcpy(changed + at, source + 5, size) == changed + at && has_copy(at, 5, size));
            reset();
            CHECK(memset(source, 0x155, sizeof source) == source && source[0] == 0x55 && source[79] == 0x55);
            CHECK(memset(changed + at, 0x55, size) == changed + at && has_copy(at, 0, size));
        }
}

int main(void) {
    operators(), conversions(), memory();
    return failures != 0;
}
