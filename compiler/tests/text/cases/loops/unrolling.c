// The passes that copy loops.
// run: 21164 -funroll=4 -fno-pipeline

// Offsets are folded, and a test before the loop lets every load pass every store.
// in: daxpy
// count: 5 stt
// check: cmpult
// check: stt
// not: ldt
// check: stt .*,24\(
void daxpy(int n, double a, double *x, double *y) { for (int i = 0; i < n; i++) y[i] += a * x[i]; }

// in: labelled
// count: 5 stt
void labelled(int n, double *x) {
    int i = 0;
again:
    x[i] = 1;
    if (++i < n) goto again;
}

// in: uncounted
// count: 1 stt
void uncounted(double *x, long *more) { do *x++ = 1; while (*more++); }

// run: 21164 -funroll=4 -fno-pipeline -fno-test-overlap
// in: daxpy
// check: stt
// check: ldt
// check: stt .*,24\(

// run: 21164 -fno-pipeline -fno-unroll

// in: short_loop
// count: 4 stt
// not: bne
void short_loop(double *x) { for (int i = 0; i < 4; i++) x[i] = 1; }

// in: long_loop
// count: 1 stt
void long_loop(double *x) { for (int i = 0; i < 400; i++) x[i] = 1; }

// in: switched
// count: 2 bne .*L
void switched(double *x, double *y, long mode) { for (int i = 0; i < 99; i++) if (mode == 0) x[i] *= 3; else y[i] /= 3; }

// run: 21164 -fjam=2 -fno-unroll -dump=jam

// Four products, then two for an odd column, then the same for an odd row.
// in: dgemm
// count: 9 float_multiply
void dgemm(int n, double *restrict a, double *restrict b, double *restrict c) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

// A row needs the whole of the one before.
// in: sweep
// count: 1 float_multiply
void sweep(double a[][64], double *restrict b) {
    for (int i = 1; i < 60; i++)
        for (int j = 0; j < 60; j++) a[i][j] = a[i - 1][j + 1] * b[j];
}

// run: x60

// The table is read while compiling.
// in: probes
// not: steps
// count: 8 lbu
static const signed char steps[8] = {-21, -19, -12, -8, 8, 12, 19, 21};
int probes(char *board) { for (int i = 0; i < 8; i++) if (board[steps[i]] == 1) return 1; return 0; }

// in: shifted
// count: 4 call
void call(int);
void shifted(void) { for (int bit = 8; bit; bit >>= 1) call(bit); }
