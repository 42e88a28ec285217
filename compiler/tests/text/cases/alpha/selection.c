// run: 21164 -ffinite-math-only
void far(void);
struct record { long key; char kind, flag; };

// in: on_zero
// not: cmpt
// check: fb(gt|le)
void on_zero(double x) { if (x > 0) far(); }

// in: known_byte
// not: ldq_u
// check: ldl .*8\(\$16\)
// check: stl
void known_byte(struct record *r, char c) { r->flag = c; }

// in: unknown_byte
// check: stq_u
void unknown_byte(char *p, char c) { *p = c; }

// in: signed_byte
// check: extqh
// check: sra
int signed_byte(char *p) { return *p; }

// in: unaligned
// count: 2 ldq_u
struct __attribute__((packed)) packed { long value; };
long unaligned(struct packed *p) { return p->value; }

// in: stored_shift
// not: addl
void stored_shift(int *p, int x) { *p = x ^ x << 13; }

// in: returned_shift
// check: addl
int returned_shift(int x) { return x << 13; }

// in: odd
// check: blb
void odd(int x) { if (x & 1) far(); }

// in: calls_near
// check: bsr
// not: ldgp
__attribute__((noinline)) int near(int *p) { return ++*p; }
int calls_near(int *p) { return near(p) + 1; }

// in: calls_far
// check: jsr \$26, ?\(\$27\), ?far
// next: ldgp
void calls_far(void) { far(); }

// in: jumps
// not: bsr
// check: br .*near
int jumps(int *p) { return near(p + 1); }

// in: lends
// check: bsr
int lends(void) { int x = 0; return near(&x); }

// run: 21164 -fno-keep-gp -fno-aligned-bytes -fno-skip-extensions
// in: on_zero
// check: cmptlt
// in: known_byte
// check: stq_u
// in: stored_shift
// check: addl
// in: calls_near
// check: bsr
// next: ldgp

// run: 21164 -fno-near-calls
// in: calls_near
// check: jsr
// not: ldgp

// run: 21164a
// in: unknown_byte
// check: stb
