// run: 21164 -dump=pack-stores
struct pixel { int depth; char red, green, blue, alpha; };

// in: whole
// count: 1 store
void whole(struct pixel *p, int x) { p->red = x; p->blue = 2; p->green = x >> 3; p->alpha = 1; }

// in: astride
// count: 2 store
void astride(struct pixel *p, int x) { p->green = x; p->blue = x; }

// in: read_between
// count: 2 store
void read_between(char *to, char *from) { to[0] = from[0]; to[1] = from[1]; }

// run: 21164a -dump=pack-stores
// in: whole
// count: 3 store
