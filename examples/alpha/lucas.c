/* The Lucas-Lehmer test of 2^p - 1, for three exponents of which only 521 gives a prime.

       cyclade compare --cpu 21164 'lucas.c -O0' 'lucas.c -O2' */
#include "../study.h"

/* A limb has 28 bits, so that a column of products fits in 64. */
#define BITS 28
#define MASK ((1L << BITS) - 1)
#define LIMBS 20

static void carry(long *number, int count) {
    for (int i = 0; i + 1 < count; i++) number[i + 1] += number[i] >> BITS, number[i] &= MASK;
}

/* Adds the bits from p up to those below, since 2^p is 1. */
static void reduce(long *result, const long *number, int p) {
    int top = p / BITS, rest = p % BITS;
    for (int i = 0; i <= top; i++) {
        long high = (number[top + i] >> rest | number[top + i + 1] << (BITS - rest)) & MASK;
        result[i] = high + (i < top ? number[i] : number[i] & ((1L << rest) - 1));
    }
    carry(result, top + 1);
}

static int is_prime(int p) {
    int count = p / BITS + 1;
    long value[2 * LIMBS] = {4}, modulus[LIMBS];
    for (int i = 0; i < count; i++) modulus[i] = i < count - 1 ? MASK : (1L << p % BITS) - 1;
    for (int step = 2; step < p; step++) {
        /* The modulus keeps it positive. */
        long square[2 * LIMBS] = {-2}, once[2 * LIMBS] = {0};
        for (int i = 0; i < count; i++) {
            square[i] += modulus[i];
            for (int j = 0; j < count; j++) square[i + j] += value[i] * value[j];
        }
        carry(square, 2 * count);
        reduce(once, square, p);
        reduce(value, once, p);
    }
    for (int i = 0; i < count; i++)
        if (value[i] != modulus[i]) return 0;
    return 1;
}

int main(void) {
    CYCLADE_BEGIN();
    int primes = is_prime(509) << 2 | is_prime(521) << 1 | is_prime(523);
    CYCLADE_END();
    printf("2^521 - 1 is %s\n", primes & 2 ? "prime" : "composite");
    return primes != 2;
}
