/* A thousand digits of pi by Machin's formula, 16 atan(1/5) - 4 atan(1/239), in limbs of nine digits.

       cyclade compare --cpu 21164 'pi.c -O0' 'pi.c -O2' */
#include "../study.h"
#include <string.h>

#define BASE 1000000000
/* The whole part, the digits, and a guard. */
#define LIMBS 115

static void divide(long *quotient, const long *number, long divisor) {
    long rest = 0;
    for (int i = 0; i < LIMBS; i++) {
        rest = rest * BASE + number[i];
        quotient[i] = rest / divisor;
        rest %= divisor;
    }
}

/* Adds factor * atan(1/x), and leaves the carries for later. */
static void add_arctangent(long *sum, long factor, long x) {
    long power[LIMBS] = {factor * x}, term[LIMBS];
    for (long odd = 1, is_left = 1; is_left; odd += 2) {
        divide(power, power, x * x);
        divide(term, power, odd);
        is_left = 0;
        for (int i = 0; i < LIMBS; i++) sum[i] += odd & 2 ? -term[i] : term[i], is_left |= term[i];
    }
}

int main(void) {
    long pi[LIMBS] = {0};
    char digits[9 * LIMBS + 1];
    CYCLADE_BEGIN();
    add_arctangent(pi, 16, 5);
    add_arctangent(pi, -4, 239);
    for (int i = LIMBS - 1; i > 0; i--) {
        long limb = (pi[i] % BASE + BASE) % BASE;
        pi[i - 1] += (pi[i] - limb) / BASE, pi[i] = limb;
    }
    CYCLADE_END();
    for (int i = 1; i < LIMBS; i++) sprintf(digits + 9 * (i - 1), "%09ld", pi[i]);
    printf("%ld.%.1000s\n", pi[0], digits);
    /* Six nines start at the 762nd digit. */
    return strncmp(digits + 761, "999999", 6) != 0;
}
