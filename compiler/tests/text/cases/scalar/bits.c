// run: 21164 -dump=tidy

// in: unread
// not: and
void unread(unsigned char *p, int a, int b) { *p = (a & 255) + (b & 0xfff); }

// in: read_above
// check: and
void read_above(short *p, int a, int b) { *p = (a & 255) + b; }

// in: stays_wide
// not: ^b.*i8
int stays_wide(unsigned char *p, int n) { unsigned char last = 0; int s = 0; while (n--) { s += last; last = *p++; } return s; }

// in: least
// not: 65535
short least(short *a, long n) { short l = a[0]; for (long i = 0; i < n; i++) if (a[i] < l) l = a[i]; return l; }

// in: four_terms
// check: add v0, v1
// check: add v2, v3
long four_terms(long a, long b, long c, long d) { return a + b + c + d; }

// in: in_order
// check: float_add v0, v1
// not: float_add v2, v3
double in_order(double a, double b, double c, double d) { return a + b + c + d; }
