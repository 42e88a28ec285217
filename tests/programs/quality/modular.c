/* Montgomery powers, binary greatest common divisors and a 64-bit mixer. */
#include "common.h"

struct modulus {
    uint32_t value, inverse;
};

static uint32_t product(const struct modulus *modulus, uint32_t a, uint32_t b) {
    uint64_t wide = (uint64_t)a * b;
    uint32_t result = (wide + (uint64_t)((uint32_t)wide * modulus->inverse) * modulus->value) >> 32;
    return result >= modulus->value ? result - modulus->value : result;
}

uint32_t power(uint32_t base, uint32_t exponent, uint32_t value) {
    struct modulus modulus = {value, value};
    for (int i = 0; i < 4; i++) modulus.inverse *= 2 - value * modulus.inverse;
    modulus.inverse = -modulus.inverse;
    uint32_t result = 1;
    for (; exponent; exponent >>= 1, base = product(&modulus, base, base))
        if (exponent & 1) result = product(&modulus, result, base);
    return result;
}

uint32_t divisor(uint32_t odd, uint32_t other) {
    while (other) {
        while (!(other & 1)) other >>= 1;
        if (odd > other) {
            uint32_t held = odd;
            odd = other, other = held;
        }
        other -= odd;
    }
    return odd;
}

int main(void) {
    uint64_t state = 0;
    uint32_t sum = 0;
    for (int i = 0; i < 900; i++) {
        uint64_t mixed = state += 0x9e3779b97f4a7c15;
        mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
        uint32_t value = (uint32_t)(mixed >> 34) | 1;
        sum = fold(sum, divisor(value, power(3, next_random(), value)) + (uint32_t)mixed);
    }
    return report(sum);
}
