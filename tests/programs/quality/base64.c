/* Encodes and decodes base 64. */
#include "common.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static unsigned char plain[1500], back[1500];
static signed char values[256];
static char coded[2001];

void encode(char *out, const unsigned char *in, size_t length) {
    for (; length >= 3; length -= 3, in += 3) {
        *out++ = alphabet[in[0] >> 2];
        *out++ = alphabet[(in[0] & 3) << 4 | in[1] >> 4];
        *out++ = alphabet[(in[1] & 15) << 2 | in[2] >> 6];
        *out++ = alphabet[in[2] & 63];
    }
    *out = 0;
}

size_t decode(unsigned char *out, const char *in) {
    size_t count = 0;
    unsigned held = 0;
    for (int bits = 0, value; (value = values[(unsigned char)*in]) >= 0; in++) {
        held = held << 6 | value;
        if ((bits += 6) >= 8) out[count++] = held >> (bits -= 8);
    }
    return count;
}

int main(void) {
    uint32_t sum = 0;
    for (int i = 0; i < 256; i++) values[i] = -1;
    for (int i = 0; i < 64; i++) values[(int)alphabet[i]] = i;
    for (int i = 0; i < 1500; i++) plain[i] = next_random();
    for (int round = 0; round < 20; round++) {
        encode(coded, plain + round, 1470);
        sum += decode(back, coded);
        sum = fold(sum, back[round * 50]);
    }
    return report(sum);
}
