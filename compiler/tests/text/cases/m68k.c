// The three ways of counting down, and a loop that counts up.
// run: 68020 -O1
// in: after
// check: ^dbra
// in: to_minus_one
// check: ^dbra
// in: while_positive
// check: ^dbra
// in: up
// check: add.l \(%a.\)\+
// next: ^dbra
// not: ^clr.w
// in: any_count
// check: ^dbra
// next: ^clr.w
// run: 68020 -O1 -fno-dbra -fno-post-increment
// not: dbra|\(%a.\)\+
extern volatile int port;
void after(short i) { while (i--) port = 0; }
void to_minus_one(short i) { while (--i != -1) port = 0; }
void while_positive(short i) { while (--i >= 0) port = 0; }
int up(int *p) { int sum = 0; for (int i = 0; i < 1000; i++) sum += p[i]; return sum; }
void any_count(unsigned count) { for (unsigned i = 0; i < count; i++) port = 0; }

// run: 68020 -O2
// in: pop
// check: -\(%a.\)
// in: element
// check: \.l\*4\)
// in: bump
// check: addq.l #1,\(%a.\)
// in: bump_volatile
// not: addq.l #1,port
// in: is_letter
// not: ^ext
// check: cmp.b #97
// in: product
// check: muls.w
// in: wide_product
// check: muls.l
// in: small_quotient
// check: divu.w
// in: digits
// count: 1 ^div
// in: wide_sum
// check: ^add.l
// next: ^addx.l
// in: rotate
// check: rol.l #5
// in: not_rotate
// not: ^ro[lr]
// in: flag
// check: ^btst #2,
// in: mask
// check: ^and
// not: ^tst
// in: calls
// check: ^pea 7
// run: 68020 -O2 -fno-pre-decrement -fno-scaled-modes -fno-update-memory -fno-narrow -fno-divide-words -fno-pairs -fno-bit-instructions -fno-quick
// not: -\(%a|\*4|muls.w|divu.w|addx|rol|btst|addq|moveq
extern int other(int);
int *pop(int *p, int x) { *--p = x; return p; }
int element(int *p, int i) { return p[i]; }
void bump(int *p) { ++*p; }
void bump_volatile(void) { ++port; }
int is_letter(char *p) { return *p == 'a'; }
int product(short a, short b) { return a * b; }
int wide_product(int a, short b) { return a * b; }
int small_quotient(unsigned short a, unsigned short b) { return a / b; }
int digits(int a, int b) { return a / b ^ a % b; }
long long wide_sum(long long a, long long b) { return a + b; }
unsigned rotate(unsigned x) { return x << 5 | x >> 27; }
unsigned not_rotate(unsigned x) { return x << 5 | x >> 26; }
void flag(int *p) { if (*p & 0x400) port = 1; }
void mask(int a, int b) { if (a & b) port = 1; }
int calls(void) { return other(7) + 1; }

// Only a function that nothing else can call takes its arguments in registers.
// run: 68020 -O2
// in: hidden
// not: %sp
// in: exposed
// check: \(4,%sp\)
static __attribute__((noinline)) int hidden(int a) { return a + 1; }
static __attribute__((noinline)) int exposed(int a) { return a + 2; }
int (*const pointer)(int) = exposed;
int both(int a) { return hidden(a) ^ exposed(a); }

// The FPU rounds for a loop, and its control register is put back. One store needs no such thing.
// run: 68020 -O1
// in: total
// check: fmove.l %d.,%fpcr
// not: fmove.d %fp
// check: fadd.d
// check: fmove.l %d.,%fpcr
// in: scale
// not: fpcr
// run: 68020 -O1 -fno-set-precision
// in: total
// check: fadd.d
// next: fmove.d %fp.,-\(%sp\)
double total(double *p) { double sum = 0; for (int i = 0; i < 100; i++) sum += p[i]; return sum; }
void scale(double *p, double *q) { *p *= *q; }
