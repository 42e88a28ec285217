// run: 21164 -dump=tidy -fno-unroll -fno-delete-loops -fno-if-convert
void call(int);

// in: implied
// count: 1 branch
void implied(int a, int b) { if (a < b) { call(0); if (a != b) call(1); } }

// in: not_implied
// count: 2 branch
void not_implied(int a, int b) { if (a < b) { call(0); if ((unsigned)a < (unsigned)b) call(1); } }

// in: stays_constant
// check: return 1
int stays_constant(int n) { int x = 1; while (n--) { if (x != 1) x = 2; call(n); } return x; }

// in: counts_up
// not: shift_right_signed| and
// check: shift_right_unsigned
void counts_up(void) { for (int i = 0; i < 100; i++) call((i & 127) / 4); }

// in: may_be_negative
// check: shift_right_signed
void may_be_negative(void) { for (int i = -1; i < 100; i++) call(i / 4); }
