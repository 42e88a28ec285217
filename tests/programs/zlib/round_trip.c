/* Compresses text at several levels, restores it, and prints the sizes and checksums. */
#include <stdio.h>
#include <string.h>
#include <zlib.h>

enum { SIZE = 16000 };
static unsigned char text[SIZE], packed[SIZE + 100], restored[SIZE];

static void write_text(void) {
    static const char *const words[] = {"load ", "store ", "branch\n", "cycle ", "pipeline, ", "0x"};
    unsigned state = 1;
    for (int end = 0; end < SIZE;) {
        state = state * 1664525 + 1013904223;
        if (state >> 29 == 0) text[end++] = state >> 16;
        for (const char *next = words[(state >> 20) % 6]; *next && end < SIZE;) text[end++] = *next++;
    }
}

static int round_trip(int level) {
    z_stream in = {.next_in = text, .avail_in = SIZE, .next_out = packed, .avail_out = sizeof packed};
    if (deflateInit(&in, level) != Z_OK || deflate(&in, Z_FINISH) != Z_STREAM_END) return 0;
    deflateEnd(&in);
    printf("level %d: %lu bytes, CRC %08lx\n", level, in.total_out, crc32(0, packed, in.total_out));

    memset(restored, 0, SIZE);
    z_stream out = {.next_in = packed, .avail_in = in.total_out, .next_out = restored};
    int status = inflateInit(&out);
    while (status == Z_OK && out.total_out < SIZE) {
        out.avail_out = 1000;
        status = inflate(&out, Z_NO_FLUSH);
    }
    inflateEnd(&out);
    return status == Z_STREAM_END && !memcmp(text, restored, SIZE);
}

int main(void) {
    write_text();
    return !(round_trip(0) && round_trip(1) && round_trip(6) && round_trip(9));
}
