/* Loops of the kinds that are vectorised, jammed or made calls, at awkward counts and on arrays that overlap. */
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define SIZE 400

typedef unsigned char byte;

static int first[SIZE], second[SIZE], third[SIZE];
static short halves[SIZE];
static byte bytes[SIZE], others[SIZE];

KERNEL void grey(byte *to, const byte *from, int n) {
    for (int i = 0; i < n; i++) to[i] = (77 * from[3 * i] + 150 * from[3 * i + 1] + 29 * from[3 * i + 2]) >> 8;
}

KERNEL int any_negative(const int *a, int n) {
    int found = 0;
    for (int i = 0; i < n; i++)
        if (a[i] < 0) found = 1;
    return found;
}

KERNEL int last_match(const int *a, int n, int wanted) {
    int found = -1;
    for (int i = 0; i < n; i++)
        if (a[i] == wanted) found = i;
    return found;
}

KERNEL int spread(const short *a, int n) {
    short least = 0, most = 0;
    for (int i = 0; i < n; i++) {
        if (a[i] < least) least = a[i];
        if (a[i] > most) most = a[i];
    }
    return most - least;
}

KERNEL byte checksum(const byte *a, int n, byte sum) {
    for (int i = 0; i < n; i++) sum += a[i] * 3;
    return sum;
}

KERNEL void filter(short *a, int n) {
    short last = 1, before = 2;
    for (int i = 0; i < n; i++) {
        short own = a[i];
        a[i] = own + last * 3 - before;
        before = last, last = own;
    }
}

KERNEL void downward(int *a, const int *b, int n) {
    while (n--)
        if (b[n] & 1) a[n] = b[n] - a[n] * 5;
}

KERNEL void unsigned_index(int *a, unsigned from, unsigned n) {
    for (unsigned i = 0; i < n; i++) a[from + i] += i;
}

KERNEL void relax(int *row, const int *other, const int *step, int n) {
    for (int i = 0; i < n; i++)
        if (*step + other[i] < row[i]) row[i] = *step + other[i];
}

KERNEL void by_columns(int n, const unsigned *a, const unsigned *b, unsigned *c) {
    for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) {
            unsigned factor = b[k + j * n];
            for (int i = 0; i < n; i++) c[i + j * n] += factor * a[i + k * n];
        }
}

KERNEL void by_rows(int n, int stride, const unsigned *a, const unsigned *b, unsigned *c) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            unsigned sum = c[i * stride + j];
            for (int k = 0; k < n; k++) sum += a[i * stride + k] * b[k * stride + j];
            c[i * stride + j] = sum;
        }
}

KERNEL void fill(byte *restrict a, byte *restrict b, short *c, int n) {
    for (int i = 0; i < n; i++) a[i] = b[i];
    for (int i = 0; i < n; i++) b[i] = n;
    for (int i = n; i-- > 0;) c[i] = -1;
}

int main(void) {
    static const int counts[] = {0, 1, 2, 7, 8, 9, 31, 33, 64, 65, 129};
    unsigned hash = 0, seed = 1, *a = (unsigned *)first, *b = (unsigned *)second, *c = (unsigned *)third;
    for (int trial = 0; trial < 33; trial++) {
        int n = counts[trial % 11], shift = trial / 11 * 3;
        for (int i = 0; i < SIZE; i++) {
            seed = seed * 1103515245 + 12345;
            first[i] = (int)seed >> 24, second[i] = seed >> 27, halves[i] = seed >> 13, bytes[i] = seed >> 20;
        }
        hash += any_negative(first, n) + last_match(second, n, trial) + spread(halves, n) + checksum(bytes, n, trial);
        grey(others, bytes, n);
        grey(bytes + shift, bytes + 3, n);
        filter(halves, n);
        downward(first + shift, first + 3, n);
        unsigned_index(second, shift, n);
        relax(second, first, trial & 1 ? second + 2 : &shift, n);
        by_columns(n % 10, a, b, trial & 4 ? a + shift : c);
        by_rows(n % 10, 3 + trial % 9, a, b, trial & 2 ? a + shift : c);
        fill(others + 200 + shift, bytes + 201, halves + 200, n);
        for (int i = 0; i < SIZE; i++) hash = hash * 31 + a[i] + b[i] + c[i] + halves[i] + bytes[i] + others[i];
    }
    printf("%x\n", hash);
    return 0;
}
