// A load is reused across a store only if the two cannot overlap.
// run: 21164 -dump=simplify

// in: by_type
// count: 1 load
int by_type(int *a, float *b) { int x = *a; *b = 1; return x + *a; }

// in: same_type
// count: 2 load
int same_type(int *a, int *b) { int x = *a; *b = 1; return x + *a; }

// in: characters
// count: 2 load
int characters(int *a, char *b) { int x = *a; *b = 1; return x + *a; }

// in: restricted
// count: 1 load
int restricted(int *restrict a, int *b, long i) { int x = a[i]; *b = 1; return x + a[i]; }

// in: by_object
// count: 1 load
int one[8], other[8];
int by_object(long i, long j) { int x = one[i]; other[j] = 1; return x + one[i]; }

// in: kept_here
// not: load
void call(int *);
int kept_here(long i, int *p) { int a[4]; a[i] = 3; *p = 1; call(p); return a[i]; }

// in: passed_on
// check: load
int passed_on(long i) { int a[4]; a[i] = 3; call(a); return a[i]; }

// in: by_member
// count: 1 load
struct queue { int length; char items[9]; };
int by_member(struct queue *a, struct queue *b, long i) { b->items[i] = a->length; return a->length; }

// in: in_union
// count: 2 load
union either { struct { int a, b; } two; struct { long c; } one; };
int in_union(union either *a, union either *b) { b->one.c = a->two.b; return a->two.b; }

// run: 21164 -dump=simplify -fargument-noalias
// in: same_type
// count: 1 load
