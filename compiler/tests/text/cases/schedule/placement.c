// What is unlikely comes after the return.
// run: x60
// in: checked
// not: call
// check: ret
// check: call
// run: x60 -fno-reorder-blocks -fno-duplicate-tails
// in: checked
// not: ret
// check: call
void report(void);
int checked(int *p) {
    if (__builtin_expect(*p == 3, 0)) report();
    return *p;
}

// A jump to a short return is replaced with it.
// run: x60
// in: either
// count: 2 ret
// run: x60 -fduplicate-tails=0
// in: either
// count: 1 ret
int either(volatile int *p, int a) {
    if (a > 4) p[0] = a; else p[1] = p[2];
    return p[3];
}

// run: 21164 -fno-unroll
// in: sum
// check: balign 16
// next: ^\.L
// run: 21164 -fno-unroll -falign-loops=64 -falign-functions=32
// check: balign 32
// check: balign 64
// run: 21164 -fno-unroll -fno-align-loops
// in: sum
// not: balign
// run: 68020 -fno-unroll
// in: sum
// check: balignw 4,0x284c
long sum(volatile long *p, long n) {
    long total = 0;
    while (n--) total += *p;
    return total;
}

// Padding keeps a load from the cycle after the store of its value, in which it would be replayed. It is
// spent only in a block that runs often.
// run: 21164 -ffinite-math-only -fno-unroll -fno-pipeline
// in: converted
// check: stq
// check: nop
// check: ldt
// in: once
// not: nop
// run: 21164 -ffinite-math-only -fno-unroll -fno-pipeline -fno-padding
// in: converted
// not: nop
void converted(volatile double *p, long n) {
    while (n) *p = n, n = *(volatile long *)p;
}

long once(long a, long b) {
    return (a << 3) ^ (b >> 2) ^ (a + b);
}
