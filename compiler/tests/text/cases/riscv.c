// RISC-V's scalar selection.
// run: x60

// in: fused
// check: fnmsub.d
double fused(double a, double b, double c) { return c - a * b; }

// in: indexed
// check: slli .*,32
// next: srli .*,30
int indexed(int *a, unsigned i) { return a[i]; }

// in: loaded
// check: lbu
// not: andi
int loaded(unsigned char *a, unsigned char *b) { unsigned char c = *a; *b = c; return c + 1; }

// in: cleared
// check: sd zero
void cleared(double *a) { *a = 0; }

// in: last_call
// check: tail other
int other(int);
int last_call(int a) { return other(a + 1); }

// run: x60 -ffp-contract=off
// in: fused
// check: fmul.d
// check: fsub.d
