/* What the programs share. Each prints one checksum, which is the same on every target. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

static uint32_t random_state = 20240229;

/* 24 random bits. */
static inline uint32_t next_random(void) {
    random_state = random_state * 69069 + 1;
    return random_state >> 8;
}

static inline uint32_t fold(uint32_t sum, uint32_t value) { return (sum << 3 | sum >> 29) ^ value; }

static inline int report(uint32_t sum) {
    printf("%lu\n", (unsigned long)sum);
    return 0;
}
