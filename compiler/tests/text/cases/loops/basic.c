// The passes that every loop goes through.
// run: 21164 -fno-unroll -dump=rotate

// in: rotated
// count: 2 branch
void call(int);
void rotated(int n) { for (int i = 0; i < n; i++) call(i); }

// A test that holds a label cannot be copied.
// in: labelled
// count: 1 assembly
void labelled(int n) { for (int i = 0; ({ __asm__ volatile("here:"); i < n; }); i++) call(i); }

// run: 21164 -fno-unroll -fno-strength-reduce -dump=hoist

// in: hoisted
// check: load
// check: multiply
// check: ^b\d+\(.*v\d+: i64
// not: load|multiply
void hoisted(long n, long *restrict a, long *b, long k) { for (long i = 0; i < n; i++) a[i] = *b * k; }

// in: overwritten
// check: ^b[1-9]\d*\(.*v\d+: i64
// check: load
void overwritten(long n, long *a, long *b) { for (long i = 0; i < n; i++) a[i] = *b + 1; }

// Neither may run unless the test passes.
// in: guarded
// check: load
// check: branch
// check: load
// check: divide
void guarded(long n, long *restrict a, long *b, long k) { for (long i = 0; i < n; i++) if (a[i]) a[i] = *b / k; }

// run: 21164 -fno-unroll -fno-pipeline
long total;

// in: kept
// check: bne
// check: stq
// count: 1 stq
void kept(int n, int *a) { for (int i = 0; i < n; i++) total += a[i]; }

// in: seen
// check: stq
// check: bne
void seen(int n, long *a) { for (int i = 0; i < n; i++) total += a[i]; }

// in: emptied
// not: bne
int emptied(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += 3; return sum; }

// in: endless
// check: addl .*,6,
void endless(unsigned n) { for (unsigned i = 0; i != n; i += 6); }

// in: reduced
// not: s8addq|sll|mulq|cmplt
// check: bne
void reduced(int n, double *a, double *b) { for (int i = 0; i < n; i++) a[i] = b[i + 1]; }

// in: carried
// count: 2 ldt
// check: ldt
// check: ^\.L
// check: ldt
void carried(int n, double *a) { for (int i = 1; i < n; i++) a[i] += a[i - 1]; }

// in: filled
// check: memset
void filled(int n, char *a, char c) { for (int i = 0; i < n; i++) a[i] = c; }

// in: may_overlap
// not: memcpy
void may_overlap(int n, char *a, char *b) { for (int i = 0; i < n; i++) a[i] = b[i]; }

// run: 21164 -fno-delete-loops
// in: emptied
// check: bne

// run: x60 -fno-unroll -fno-vectorise -dump=widen-indices

// in: widened
// check: ^b[1-9]\d*\(.*i64
// not: zero_extend
void widened(unsigned n, long *a) { for (unsigned i = 0; i < n; i++) a[i] = 1; }

// in: wraps
// check: ^b[1-9]\d*\(.*i32
// check: zero_extend
void wraps(unsigned n, unsigned from, long *a) { for (unsigned i = 0; i < n; i++) a[from + i] = 1; }

// run: x60 -fno-unroll -fno-vectorise -fno-pipeline
// in: reduced
// not: addiw|addi .*,1$
// check: bne

// The end of so long an array might wrap.
// in: searched
// check: addi .*,1$
int searched(unsigned long n, long *a) { for (unsigned long i = 0; i < n; i++) if (a[i]) return 1; return 0; }

// run: 68020 -fno-unroll -dump=count-down

// in: counted
// check: i16 = add .*, -1
int counted(int *a) { int sum = 0; for (short i = 0; i < 10000; i++) sum += a[i]; return sum; }

// in: until_minus_one
// check: i16 = add .*, -1
// check: equal v\d+, -1
int until_minus_one(short i, int *a) { int sum = 0; while (--i != -1) sum += a[i]; return sum; }

// in: while_any
// check: equal v\d+, -1
int while_any(short i, int *a) { int sum = 0; while (i--) sum += a[i]; return sum; }

// in: while_natural
// check: equal v\d+, -1
int while_natural(short i, int *a) { int sum = 0; while (--i >= 0) sum += a[i]; return sum; }

// in: too_many
// not: i16
int too_many(int *a) { int sum = 0; for (int i = 0; i < 70000; i++) sum += a[i]; return sum; }
