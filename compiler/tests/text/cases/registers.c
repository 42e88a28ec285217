extern int rare(int), table[];

// A call on a rare path does not make the common one save anything or make a frame.
// run: x60 -O2
// in: mostly_quick
// not: sp
// check: ^ret
// check: addi sp,sp,-
// run: x60 -O2 -fno-shrink-wrap
// in: mostly_quick
// not: ^ret
// check: addi sp,sp,-
int mostly_quick(int a, int b) {
    if (__builtin_expect(a < 0, 0)) return rare(a) + b;
    return a + b;
}

// Where every path calls, the frame comes first.
// run: x60 -O2
// in: always_calls
// not: ^b
// check: addi sp,sp,-
int always_calls(int a, int b) { return (a ? rare(a) : rare(b) * b) + 1; }

// A value stays in a register that the callee is known to leave alone, but not if it may be replaced.
// run: x60 -O2
// in: keeps
// count: 1 ^sd
// in: must_save
// count: 2 ^sd
// run: x60 -O2 -fno-callee-clobbers
// in: keeps
// count: 2 ^sd
static __attribute__((noinline)) int next(int x) { return x + 1; }
__attribute__((weak)) int replaceable(int x) { return x + 1; }
int keeps(int a, int b) { return next(a) * b; }
int must_save(int a, int b) { return replaceable(a) * b; }

// A large constant is made once, before the loop, unless that is switched off.
// run: x60 -O1
// in: scramble
// check: ^lui
// check: ^\.L
// not: ^lui
// check: ^xor
// run: x60 -O1 -fno-reuse
// in: scramble
// check: ^\.L
// check: ^lui
void scramble(int *p) {
    do *p ^= 0x12345000;
    while (*++p);
}

// A loop's variables need no copies once they are coalesced.
// run: 68020 -O1
// in: length
// not: move.l %[ad]\d,%a
// run: 68020 -O1 -fno-coalesce -dump=select
// in: length
// check: ^copy
struct node { struct node *next; };
int length(struct node *node) {
    int count = 0;
    for (; node; node = node->next) count++;
    return count;
}

// An argument that is used once is read where it was passed.
// run: 68020 -O2
// in: add
// check: add.l \(\d,%sp\),%d0
// run: 68020 -O2 -fno-remake
// in: add
// check: add.l %[ad]\d,%[ad]\d
int add(int a, int b) { return a + b; }

// Ends that are alike are shared for size, but not where they are hot.
// run: 68020 -Os -fno-duplicate-tails
// in: alike
// count: 1 table\+40
// run: 68020 -Os -fno-merge-tails
// in: alike
// count: 2 table\+40
void alike(int a) {
    volatile int *all = table;
    if (a) all[1] = 1, all[10] = 1000, all[11] = 2000, all[12] = 3000;
    else all[2] = 2, all[10] = 1000, all[11] = 2000, all[12] = 3000;
    all[13] = 0;
}
