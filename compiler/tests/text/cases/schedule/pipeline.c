// The kernel stores for one turn at an offset that makes up for the turns that it has loaded ahead. A guard
// keeps the loop as it was for counts that are too short, since a load could fault.
// run: 21164 -ffinite-math-only -fno-unroll
// in: scale
// check: ldt
// not: stt
// check: ldt
// check: stt \$f\d+,-\d+\(
// check: stt \$f\d+,0\(
// run: 21164 -ffinite-math-only -fno-unroll -fno-modulo-sched
// in: scale
// count: 1 stt
void scale(double *restrict to, const double *restrict from, double a, long n) {
    for (long i = 0; i < n; i++) to[i] = from[i] * a + a;
}

// What may be stored is not loaded ahead.
// run: 21164 -ffinite-math-only -fno-unroll -fno-test-overlap
// in: may_overlap
// count: 1 ldt
void may_overlap(double *to, const double *from, double a, long n) {
    for (long i = 0; i < n; i++) to[i] = from[i] * a + a;
}

// Only the SPU may load beyond the end that it has not yet found.
// run: spu -fno-unroll
// in: end
// check: lqd
// not: br
// check: lqd
// run: x60 -fno-unroll -fno-vectorise
// in: end
// check: lw
// not: lw
// check: ^b
int *end(int *p) {
    while (*p++ != 9) continue;
    return p;
}
