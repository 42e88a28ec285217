// run: 21164 -dump=tidy -fno-inline-recursion
#include <string.h>
void outside(int *);
#define APART __attribute__((noinline))

// in: factorial
// not: call
long factorial(long n) { return n < 2 ? 1 : n * factorial(n - 1); }

// in: alternates
// check: call
long alternates(long n) { return n < 2 ? 1 : n - alternates(n - 1); }

// in: lends_frame
// check: call @lends_frame
int lends_frame(int *p, int n) { int own = n; return n ? lends_frame(&own, n - 1) : *p; }

// in: through_pointer
// not: call
static int twice(int x) { return 2 * x; }
static int apply(int (*f)(int), int x) { return f(x) + 1; }
int through_pointer(int x) { return apply(twice, x) + apply(twice, 3); }

// in: replaceable
// check: call @weak
__attribute__((weak)) int weak(int x) { return x; }
int replaceable(int x) { return weak(x) + 1; }

// in: scaled
// check: shift_left v0, 3
static APART int scaled(int x, int shift) { return x << shift; }
// in: varies
// check: shift_left v0, v1
static APART int varies(int x, int shift) { return x << shift; }
int both(int x) { return scaled(x, 3) + scaled(x + 1, 3) + varies(x, 1) + varies(x, 2); }

// in: across_reader
// count: 1 load
APART int reads(int *p) { return *p; }
int across_reader(int *p, int *q) { int x = *p; return x + reads(q) + *p; }

// in: across_writer
// count: 2 load
APART int writes(int *p) { return ++*p; }
int across_writer(int *p, int *q) { int x = *p; return x + writes(q) + *p; }

// in: never_written
// check: return 7
static int seven = 7, lent = 8;
int never_written(void) { return seven; }

// in: is_lent
// check: load
int is_lent(void) { outside(&lent); return lent; }

// in: folded
// not: call
// check: return 5
long folded(long *to, long from) { memcpy(to, &from, sizeof from); return strlen("alpha"); }

// run: 21164 -dump=tidy -fno-builtin
// in: folded
// count: 2 call

// run: 21164 -dump=tidy
// in: alternates
// count: 2 branch

// run: 21164 -dump=tidy -fno-unroll
// in: keeps_promise
// count: 1 load
static int copy(int *restrict to, int *restrict from) { *to = *from; return *from; }
int keeps_promise(int *a, int *b) { return copy(a, b); }

// in: promise_ends
// count: 2 load
int promise_ends(int *a, int *b) { int x = copy(a, b); *a = x + 1; return *b; }
