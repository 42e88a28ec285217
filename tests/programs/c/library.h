/* What the tests of the C library share. */
#pragma once
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "check.h"

static uint32_t digest;

/* Adds text to the digest. A program's .txt file has the digests that it prints with glibc. To see
   where the two differ, define VERBOSE. */
static inline void say(const char *format, ...) {
    char text[1000];
    va_list list;
    va_start(list, format);
    vsnprintf(text, sizeof text, format, list);
    va_end(list);
    for (const char *next = text; *next; next++) digest = digest * 33 + *next;
#ifdef VERBOSE
    fputs(text, stdout);
#endif
}

static inline void print_digest(const char *subject) {
    printf("%s: %08x\n", subject, (unsigned)digest);
}

static inline uint64_t random_bits(void) {
    static uint64_t state = 0x9e3779b97f4a7c15;
    state ^= state << 13, state ^= state >> 7, state ^= state << 17;
    return state;
}

static inline uint64_t bits_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline double from_bits(uint64_t bits) {
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}
