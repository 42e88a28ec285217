// run: 21164 -dump=tidy
void call(int);

// in: chooses
// count: 1 branch
// check: load
int chooses(int k) { switch (k) { case 1: return 5; case 2: return 9; case 4: return 2; case 5: return 7; } return 0; }

// in: acts
// not: load
void acts(int k) { switch (k) { case 1: call(5); case 2: call(9); case 3: call(2); } }

// in: is_space
// count: 2 branch
// check: shift_right_unsigned 8388627,
void is_space(int c) { switch (c) { case ' ': case '\t': case '\n': case '\r': call(0); } }

// in: too_far
// not: shift
void too_far(int c) { switch (c) { case 1: case 100: case 200: call(0); } }
