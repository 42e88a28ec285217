// run: 21164 -dump=simplify -fno-multiply -fno-propagate

// in: cancels
// check: b0
// next: return v1
long cancels(long a, long b) { return (a + b) - a; }

// in: even
// not: remainder|shift
// check: and v0, 1
int even(int a) { return a % 2 == 0; }

// in: remainder
// check: shift_right_signed
int remainder(int a) { return a % 4; }

// in: in_range
// check: add v0, -48
// check: below v\d+, 10
int in_range(int c) { return (c >= '0') & (c <= '9'); }

// in: counts
// not: select
int counts(int n, int a, int b) { if (a < b) n++; return n; }

// in: from_table
// check: return 30
static const int table[] = {10, 20, 30};
int from_table(void) { return table[2]; }

// in: single
// not: precision
// check: f32 = float_multiply v0, 0.5
float single(float x) { return x / 2.0; }

// in: inexact
// check: precision
// check: float_divide
float inexact(float x) { return x / 0.1; }

// in: keeps_zero
// check: float_add
double keeps_zero(double x) { return x + 0.0; }
