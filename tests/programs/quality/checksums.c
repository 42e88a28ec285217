/* Adler's, Fletcher's and the Internet's checksums. */
#include "common.h"

static uint8_t bytes[3000];
static uint16_t words[1500];

uint32_t adler(const uint8_t *data, size_t length) {
    uint32_t low = 1, high = 0;
    for (size_t i = 0; i < length; i++) high += low += data[i];
    return high % 65521 << 16 | low % 65521;
}

unsigned fletcher(const uint8_t *data, int length) {
    unsigned low = 0, high = 0;
    while (length-- > 0) {
        if ((low += *data++) >= 255) low -= 255;
        if ((high += low) >= 255) high -= 255;
    }
    return high << 8 | low;
}

uint16_t internet(const uint16_t *data, unsigned count) {
    uint32_t sum = 0;
    for (; count; count--) sum += *data++;
    while (sum >> 16) sum = (sum & 0xffff) + (sum >> 16);
    return ~sum;
}

int main(void) {
    uint32_t sum = 0;
    for (int i = 0; i < 3000; i++) bytes[i] = words[i / 2] = next_random();
    for (int round = 0; round < 16; round++) {
        sum = fold(sum, adler(bytes + round, 2900) + fletcher(bytes + round, 2900));
        sum = fold(sum, internet(words + round, 1400));
    }
    return report(sum);
}
