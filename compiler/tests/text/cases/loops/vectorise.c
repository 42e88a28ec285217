// Strip-mined loops.
// run: x60

// in: daxpy
// check: vsetvli
// check: vfmacc.vf
// count: 1 vsetvli
void daxpy(int n, double a, double *restrict x, double *restrict y) { for (int i = 0; i < n; i++) y[i] += a * x[i]; }

// The scalar loop stays for arrays that overlap.
// in: tested
// count: 1 vse32
// count: 1 sw
void tested(int n, int *a, int *b) { for (int i = 0; i < n; i++) a[i] = b[i] * 3 + 1; }

// in: dependent
// not: vsetvli
void dependent(int n, int *a) { for (int i = 0; i < n; i++) a[i + 1] = a[i] + 1; }

// in: ordered
// check: vfredosum
double ordered(int n, double *a, double *b) { double sum = 0; for (int i = 0; i < n; i++) sum += a[i] * b[i]; return sum; }

// in: widening
// check: vwmacc.vv
// check: vredsum
int widening(int n, short *a, short *b) { int sum = 0; for (int i = 0; i < n; i++) sum += a[i] * b[i]; return sum; }

// in: narrow
// not: e32
// check: vse8
void narrow(int n, unsigned char *restrict a, unsigned char *b) { for (int i = 0; i < n; i++) a[i] = (a[i] + b[i] + 1) >> 1; }

// in: masked
// check: vse32.v .*v0.t
void masked(int n, int *restrict a, int *b) { for (int i = 0; i < n; i++) if (b[i] > 3) a[i] = b[i]; }

// in: greatest
// check: vredmax.vs
int greatest(int n, int *a) { int most = 0; for (int i = 0; i < n; i++) if (a[i] > most) most = a[i]; return most; }

// in: downward
// check: vle32
// not: vlse
void downward(int n, int *a) { while (n--) a[n] += 5; }

// Each sum is stored, so the lanes cannot keep their own.
// in: running
// not: vsetvli
void running(int n, int *restrict a, int *b) { int sum = 0; for (int i = 0; i < n; i++) a[i] = sum += b[i]; }

// in: whole
// check: vfadd.vv
typedef float Floats __attribute__((vector_size(256)));
void whole(Floats *a, Floats *b) { *a += *b; }

// run: x60 -ffast-math
// in: ordered
// check: vfmacc
// check: vfredusum

// run: rv32 -flmul=2
// in: daxpy
// check: e64,m2

// in: strided
// check: vlse32
void strided(int n, int *restrict a, int *b) { for (int i = 0; i < n; i++) a[i] = b[3 * i]; }

// in: gathered
// check: vluxei
void gathered(int n, int *restrict a, int *b, unsigned char *c) { for (int i = 0; i < n; i++) a[i] = b[c[i]]; }

// run: x60

// in: segments
// check: vlseg3e8
void segments(int n, unsigned char *restrict a, unsigned char *b) { for (int i = 0; i < n; i++) a[i] = b[3 * i] + b[3 * i + 1] + b[3 * i + 2]; }

// The last member of the last structure may not be there.
// in: part_of_each
// not: vlseg
void part_of_each(int n, unsigned char *restrict a, unsigned char *b) { for (int i = 0; i < n; i++) a[i] = b[3 * i] + b[3 * i + 1]; }

// in: latest
// check: vredmax
int latest(int n, int *a) { int found = -1; for (int i = 0; i < n; i++) if (a[i] == 7) found = i; return found; }

// in: delayed
// check: vslideup
void delayed(int n, int *a) { int before = 0; for (int i = 0; i < n; i++) { int own = a[i]; a[i] -= before; before = own; } }

// in: may_wrap
// count: 1 vse32
// count: 1 sw
void may_wrap(unsigned n, unsigned from, int *a) { for (unsigned i = 0; i < n; i++) a[from + i] += 3; }

// The rows are just far enough apart for 8 turns, and not for 9.
// in: eight_columns
// check: vse16
void eight_columns(short *a) { for (int i = 0; i < 8; i++) a[i + 8] = (a[i] * 7 + a[i + 8] * 3) >> 2; }

// in: nine_columns
// not: vse16
void nine_columns(short *a) { for (int i = 0; i < 9; i++) a[i + 8] = (a[i] * 7 + a[i + 8] * 3) >> 2; }

// in: least
// check: vredmin
short least(int n, short *a) { short low = 0; for (int i = 0; i < n; i++) if (a[i] < low) low = a[i]; return low; }
