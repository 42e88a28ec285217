// run: 21164

// in: by_ten
// not: mul
// count: 2 add
long by_ten(long x) { return x * 10; }

// in: by_noise
// check: mulq
long by_noise(long x) { return x * 0x5851f42d4c957f2d; }

// in: small_quotient
// not: mul|jsr
int small_quotient(unsigned char x) { return x / 3; }
