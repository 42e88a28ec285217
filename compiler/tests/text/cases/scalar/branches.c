// run: 21164 -dump=tidy
void call(int);

// in: threaded
// count: 1 branch
void threaded(int c) { int flag = 0; if (c > 4) { call(0); flag = 1; } if (flag) call(1); }

// in: undecided
// count: 2 branch
void undecided(int c, int flag) { if (c > 4) call(0); if (flag) call(1); }

// in: one_range
// count: 1 branch
void one_range(int c) { if (c >= 'a' && c <= 'z') call(0); }

// in: two_ranges
// count: 2 branch
void two_ranges(int c) { if (c == 3 || c == 9) call(0); }

// in: larger
// not: branch
// check: select
int larger(int a, int b) { return a > b ? a : b; }

// in: may_trap
// check: branch
int may_trap(int a, int b) { return b ? a / b : 0; }

// in: may_fault
// check: branch
// check: load
int may_fault(int *p) { return p ? *p : 0; }

// in: cannot_fault
// not: branch
int limit;
int cannot_fault(int c) { return c > 9 ? limit : c; }

// in: index_within
// not: branch
int weights[256];
int index_within(int x, int sum) { if (x < 0) sum += weights[x & 255]; return sum; }

// in: index_beyond
// check: branch
int index_beyond(int x, int sum) { if (x < 0) sum += weights[x & 511]; return sum; }

// in: no_new_store
// check: branch
// check: store
void no_new_store(int *p, int x) { if (x > *p) *p = x; }

// in: one_store
// count: 1 store
void one_store(int *p, int x) { if (x > 5) *p = x * 3; else *p = 7; }

// in: shared
// count: 1 xor
void shared(int a, int b) { if (a) call(a ^ b); else { call((a ^ b) + 1); call(0); } }
// run: 21164 -dump=sink -fno-if-convert
// in: sunk
// check: branch
// check: multiply
void sunk(int a, int b) { int product = a * b; if (a == 7) call(product); }

// in: not_into_loop
// check: multiply
// check: call
// not: multiply
void not_into_loop(int a, int b) { int product = a * b; for (;;) call(product); }

// run: 21164 -dump=tidy -fno-speculate-loads
// in: cannot_fault
// check: branch

// run: x60 -dump=tidy
// in: twice
// count: 2 less
void twice(int a, int b) { if (a < b) call(0); for (int i = a; i != 5; i = *(volatile int *)8) call(i); if (a < b) call(1); }
