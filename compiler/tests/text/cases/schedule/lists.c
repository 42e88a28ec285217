// Independent work fills the wait for a result.
// run: 21164 -ffinite-math-only
// in: two_chains
// check: mult
// not: addt
// check: mult
// check: addt
// run: 21164 -ffinite-math-only -fno-schedule-insns -fno-schedule-insns2 -fno-slot
// in: two_chains
// check: mult
// check: addt
// check: mult
void two_chains(double a, double b, double *out) {
    out[0] = a * a + a;
    out[1] = b * b + b;
}

// A load passes a store only if they cannot overlap.
// run: x60
// in: apart
// check: ld
// not: sd
// check: ld
// in: overlapping
// check: ld
// check: sd
// check: ld
// run: x60 -fno-schedule-accesses
// in: apart
// check: ld
// check: sd
// check: ld
void apart(long *restrict to, long *restrict from) {
    to[0] = from[0] * 3;
    to[1] = from[5] * 5;
}

void overlapping(long *to, long *from) {
    to[0] = from[0] * 3;
    to[1] = from[5] * 5;
}

// Stores of bytes rewrite their neighbours, so they stay whole even if `restrict` parts them.
// run: 21164
// in: bytes
// check: ldq_u
// not: ldq_u
// check: stq_u
// check: ldq_u
void bytes(char *restrict a, char *restrict b, int value) {
    *a = value;
    *b = value;
}

// Harmless work rises above a branch, and a load that could fault does not.
// run: 21164 -dump=schedule
// in: beyond
// check: xor
// check: ^b(eq|ne)
// check: ldq
// run: 21164 -fno-schedule-across -dump=schedule
// in: beyond
// not: xor
// check: ^b(eq|ne)
void beyond(long *flag, long *p, long a, long b) {
    if (__builtin_expect(*flag * a != 7, 1)) *flag = *p + (a ^ b);
}

// Nothing passes volatile assembly, which may read a clock.
// run: 21164
// in: timed
// not: mulq
// check: rpcc
// check: mulq
long timed(long *p, long a) {
    long now;
    *p += 1;
    __asm__ volatile("rpcc %0" : "=r"(now));
    return a * a + now;
}

// The address of a callee is loaded early, unless that is forbidden.
// run: 21164
// in: call
// check: ldq \$27
// check: mulq|stq
// check: jsr
// run: 21164 -fno-split-calls
// in: call
// check: ldq \$27
// next: jsr
long other(long);
long call(long a, long *p) {
    *p = a * a;
    return other(a + 1) + 1;
}

// The 68020 works on integers while its FPU divides.
// run: 68020 -fno-unroll
// in: beside
// check: fdiv
// next: ^[^f]
// run: 68020 -fno-unroll -fno-overlap
// in: beside
// check: fdiv
// next: ^f
int beside(double *p, double a, int hash, int n) {
    for (int i = 0; i < n; i++) {
        hash = hash * hash + i;
        p[i] /= a;
    }
    return hash;
}
