// A store that is not wanted goes to the stack.
// run: spu -fno-unroll -fno-pipeline
// in: clamp
// count: 2 ^br
// check: ai \$\d+,\$1,-
// check: selb
// check: stqd
// run: spu -fno-unroll -fno-pipeline -fno-predicate
// in: clamp
// not: selb
void clamp(int *p, int n) {
    for (int i = 0; i < n; i++)
        if (p[i] > 255) p[i] = 255;
}

// Two ways out become one.
// run: spu -fno-pipeline -fno-unroll -dump=select
// in: find
// check: ^(b\d+): -> b\d+ -> b\d+$
// check: lq
// not: ^br
// check: ^(andc?|nor) =
int find(int *p, int n, int wanted) {
    for (int i = 0; i < n; i++)
        if (p[i] == wanted) return i;
    return -1;
}

// A volatile store must be made exactly as written.
// run: spu -fno-unroll
// in: signal
// not: selb
void signal(volatile int *out, int *p, int n) {
    for (int i = 0; i < n; i++)
        if (p[i] > 255) *out = i;
}
