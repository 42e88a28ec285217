// run: 21164 -dump=tidy -fno-if-convert
void call(void), take(int *);
int global;

// in: on_both_paths
// not: load
int on_both_paths(int *p, int c, float *f) { if (c) { *p = 1; *f = 0; } else *p = c; return *p; }

// in: on_one_path
// check: call
// check: load
// check: jump
// not: load
int on_one_path(int *p, int c) { *p = c; if (c > 3) call(); return *p; }

// in: overwritten
// count: 1 store
void overwritten(int *p, int *q, int c) { *p = 1; if (c) c = q == 0; *p = c; }

// in: read_between
// count: 2 store
int read_between(int *p, int *q) { *p = 1; int x = *q; *p = 2; return x; }

// in: seen_by_call
// count: 2 store
void seen_by_call(void) { global = 1; call(); global = 2; }

// in: is_volatile
// count: 2 store
void is_volatile(volatile int *p) { *p = 1; *p = 2; }

// in: last_words
// not: store
void last_words(void) { int x; take(&x); x = 1; }

// in: by_value
// not: s\d+(,|$)|reinterpret
struct point { float x, y, z; };
static float dot(struct point a, struct point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
float by_value(struct point *p) { struct point a = p[0]; return dot(a, p[1]); }

// in: indexed
// check: store
int indexed(int i) { int a[3] = {4, 5, i}; return a[i]; }

// run: 21164 -dump=tidy -fno-keep-stored -fno-unroll
// in: passed_later
// count: 1 store .* s\d+,
// not: load .* s\d+$
void passed_later(int **p, int n) { int sum = 0; while (n--) *p[n] = sum += n; take(&sum); }

// in: passed_first
// check: load .* s\d+$
void passed_first(int **p, int n) { int sum = 0; take(&sum); while (n--) *p[n] = sum += n; }
