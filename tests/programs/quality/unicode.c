/* Converts between code points and UTF-8, and packs runs of bytes. */
#include "common.h"

static uint32_t points[1000], again[1000];
static unsigned char bytes[4000], packed[8000];

unsigned char *put(unsigned char *out, uint32_t point) {
    if (point < 0x80) return *out = point, out + 1;
    int more = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    *out++ = 0xff80 >> more | point >> 6 * more;
    while (more--) *out++ = 0x80 | (point >> 6 * more & 63);
    return out;
}

int get(uint32_t *out, const unsigned char *in, const unsigned char *end) {
    int count = 0;
    while (in < end) {
        uint32_t point = *in++;
        int more = point < 0x80 ? 0 : point < 0xe0 ? 1 : point < 0xf0 ? 2 : 3;
        if (more) point &= 63 >> more;
        for (; more; more--) {
            if ((*in & 0xc0) != 0x80) return -1;
            point = point << 6 | (*in++ & 63);
        }
        out[count++] = point;
    }
    return count;
}

int pack(unsigned char *out, const unsigned char *in, int length) {
    int size = 0;
    for (int i = 0, run; i < length; i += run) {
        for (run = 1; i + run < length && run < 255 && in[i + run] == in[i];) run++;
        out[size++] = run, out[size++] = in[i];
    }
    return size;
}

int main(void) {
    uint32_t sum = 0;
    for (int i = 0; i < 1000; i++) {
        uint32_t bits = next_random();
        points[i] = bits >> 22 ? 'a' + (bits >> 12 & 1) : (bits & 0xfffff) >> (bits >> 18 & 15);
    }
    for (int round = 0; round < 16; round++) {
        unsigned char *end = bytes;
        for (int i = round; i < 1000; i++) end = put(end, points[i]);
        sum += get(again, bytes, end);
        sum = fold(sum, again[77] + pack(packed, bytes, end - bytes));
    }
    return report(sum);
}
