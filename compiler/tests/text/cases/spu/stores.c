// run: spu
// in: set_flag
// not: lq|shufb
// check: stqr
// not: stq
// run: spu -fno-whole-stores -fno-leaf-link
// in: set_flag
// count: 1 shufb
// count: 1 stqd \$0,16\(\$1\)
char flag;
void set_flag(void) {
    flag = 1;
}

// Neighbours share one load and one store, and need no load if they fill their quadword.
// run: spu
// in: neighbours
// count: 1 lq
// count: 2 shufb
// count: 1 stq
// in: all_four
// not: lq
// count: 1 stq
// in: may_be_apart
// count: 2 stq
// run: spu -fno-merge-stores
// in: neighbours
// count: 2 stq
struct { char a, b, c; } bytes;
void neighbours(char a, char b) {
    bytes.a = a, bytes.b = b;
}

int words[8];
void all_four(int a, int b, int c, int d) {
    words[0] = a, words[1] = b, words[2] = c, words[3] = d;
}

void may_be_apart(char *p, char a, char b) {
    p[0] = a, p[1] = b;
}

// The load stays if a value is read from it.
// run: spu
// in: doubled
// check: lqr \$\d+,words
void doubled(void) {
    words[0] *= 2, words[1] *= 2, words[2] *= 2, words[3] *= 2;
}

// Or if what is first stored may be read.
// run: spu
// in: seen_between
// check: lqr \$\d+,words
// check: stqr
int seen_between(int *p, int a) {
    words[0] = a;
    int seen = *p;
    words[0] = words[1] = words[2] = words[3] = seen;
    return seen;
}

// One stream gathers in a register. Two may share a quadword.
// run: spu -fno-unroll -fno-vectorise -dump=gather-stores
// in: one_stream
// check: shufb =(v\d+)
// check: selb
// next: stq
// in: two_streams
// not: selb
void one_stream(int *p, int n) {
    while (n--) *p++ = n;
}

void two_streams(int *restrict p, int *restrict q, int n) {
    while (n--) *p++ = n, *q++ = n;
}

// run: spu
// in: product
// not: ori
// check: mpyu \$3,
// run: spu -fno-return-register
// in: product
// check: mpyu
// check: ori \$3,
unsigned product(unsigned short a, unsigned short b) {
    return (unsigned)a * b;
}
